// Stands in for kcp-go's timedsched.go, which spins until the clock has passed a deadline. A
// virtual clock never moves while anything spins.
package kcp

import "time"

type exactScheduler struct{}

var SystemTimedSched exactScheduler

func (exactScheduler) Put(task func(), deadline time.Time) {
	time.AfterFunc(time.Until(deadline), task)
}
