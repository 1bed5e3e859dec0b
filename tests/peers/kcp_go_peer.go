// A kcp-go peer with no encryption. After the flags:
//
//	server          echoes, and says how many datagrams FEC has recovered when its input ends
//	client ADDRESS  checks an echo, and says the same
//	measure         runs both ends through the proxy whose address it reads, and prints latencies
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand"
	"os"
	"sync/atomic"
	"time"

	kcp "github.com/xtaci/kcp-go"
)

var (
	data     = flag.Int("data", 0, "FEC data shards")
	parity   = flag.Int("parity", 0, "FEC parity shards")
	nodelay  = flag.String("nodelay", "1,10,2,1", "the four numbers")
	stream   = flag.Bool("stream", false, "stream mode")
	clients  = flag.Int("clients", 1, "for measure")
	messages = flag.Int("messages", 100, "for measure: from each client")
	rate     = flag.Float64("rate", 50, "for measure: messages a second, Poisson")
	size     = flag.Int("size", 100, "for measure: bytes in a message")
	seed     = flag.Int64("seed", 0, "for measure: of the first client's messages")
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func tune(session *kcp.UDPSession) *kcp.UDPSession {
	var n [4]int
	_, err := fmt.Sscanf(*nodelay, "%d,%d,%d,%d", &n[0], &n[1], &n[2], &n[3])
	must(err)
	session.SetNoDelay(n[0], n[1], n[2], n[3])
	session.SetWindowSize(128, 128)
	session.SetStreamMode(*stream)
	return session
}

func listen(handle func(*kcp.UDPSession)) {
	listener, err := kcp.ListenWithOptions("127.0.0.1:0", nil, *data, *parity)
	must(err)
	fmt.Println(listener.Addr())
	go func() {
		for {
			session, err := listener.AcceptKCP()
			must(err)
			go handle(tune(session))
		}
	}()
}

func dial(address string) *kcp.UDPSession {
	session, err := kcp.DialWithOptions(address, nil, *data, *parity)
	must(err)
	return tune(session)
}

// kcp-go counts a rebuilt datagram as recovered only if KCP can read it.
func reportFEC() {
	counts := kcp.DefaultSnmp.Copy()
	fmt.Println("recovered", counts.FECRecovered, "errors", counts.FECErrs+counts.KCPInErrors)
}

func serve() {
	listen(func(session *kcp.UDPSession) { io.Copy(session, session) })
	io.Copy(io.Discard, os.Stdin)
	reportFEC()
}

func check(address string) {
	session := dial(address)
	must(session.SetDeadline(time.Now().Add(2 * time.Minute)))
	var sent []byte
	for i := 0; i < 100; i++ {
		message := make([]byte, 1+rand.Intn([]int{50, 9000}[i%2]))
		rand.Read(message)
		_, err := session.Write(message)
		must(err)
		sent = append(sent, message...)
	}
	echoed := make([]byte, len(sent))
	_, err := io.ReadFull(session, echoed)
	must(err)
	if !bytes.Equal(sent, echoed) {
		log.Fatal("the echo differs")
	}
	fmt.Println(len(sent), "bytes came back in order")
	reportFEC()
}

// A message is stamped when it is made, so a Write that blocks counts towards its latency.
func offer(session *kcp.UDPSession, start time.Time, dice *rand.Rand) {
	made := make(chan time.Duration, *messages)
	go func() {
		due := time.Now()
		for i := 0; i < *messages; i++ {
			due = due.Add(time.Duration(dice.ExpFloat64() / *rate * float64(time.Second)))
			time.Sleep(time.Until(due))
			made <- time.Since(start)
		}
		close(made)
	}()
	message := make([]byte, *size)
	for stamp := range made {
		binary.LittleEndian.PutUint64(message, uint64(stamp))
		_, err := session.Write(message)
		must(err)
	}
}

// Sets kcp-go's timer for 10 ms again and again, as a session does, and adds up how late it fires.
func watchTimer(late, count *atomic.Int64) {
	due := time.Now().Add(10 * time.Millisecond)
	kcp.SystemTimedSched.Put(func() {
		late.Add(int64(time.Since(due)))
		count.Add(1)
		watchTimer(late, count)
	}, due)
}

// Prints, in milliseconds, each client's latencies and the timer's mean lateness.
func measure() {
	start := time.Now()
	var late, count atomic.Int64
	watchTimer(&late, &count)
	finished := make(chan []float64)
	listen(func(session *kcp.UDPSession) {
		latencies := make([]float64, *messages)
		message := make([]byte, *size)
		for i := range latencies {
			_, err := io.ReadFull(session, message)
			must(err)
			made := time.Duration(binary.LittleEndian.Uint64(message))
			latencies[i] = 1000 * (time.Since(start) - made).Seconds()
		}
		finished <- latencies
	})
	var proxy string
	_, err := fmt.Scanln(&proxy)
	must(err)
	all := make([][]float64, *clients)
	for i := range all {
		go offer(dial(proxy), start, rand.New(rand.NewSource(*seed+int64(i))))
	}
	for i := range all {
		all[i] = <-finished
	}
	must(json.NewEncoder(os.Stdout).Encode(map[string]any{
		"latencies": all, "timer_late": float64(late.Load()) / float64(count.Load()) / 1e6}))
}

func main() {
	flag.Parse()
	switch flag.Arg(0) {
	case "server":
		serve()
	case "client":
		check(flag.Arg(1))
	case "measure":
		measure()
	default:
		log.Fatal("server, client or measure?")
	}
}
