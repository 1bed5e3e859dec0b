// Go-back-N, one message to a datagram. A datagram is a kind, a 32-bit number and, for data, the
// message. An ACK holds the number that the receiver expects next.
package main

import (
	"encoding/binary"
	"errors"
	"strconv"
)

const (
	data, ack               = 0, 1
	header, mtu, queueLimit = 5, 1200, 1024
	millisecond             = 1000000
)

// A hunt tries the edges, and tuning the other values.
const description = `{"options": {
  "window": {"default": 32, "min": 1, "max": 1024, "edges": [1, 2, 128], "tune": [8, 32, 128]},
  "timeout_ms": {"default": 100, "min": 1, "max": 60000, "edges": [30, 2000], "tune": [50, 100, 200]}
}}`

type protocol struct {
	window        int
	timeout       int64
	queue         [][]byte // Datagrams not yet acknowledged.
	oldest        uint32   // The number of the first of them.
	sent          int      // How many of them are on the wire.
	expected      uint32
	due, timeouts int64
}

func main() { Serve(description, create) }

func create(setup *Setup) (Endpoint, error) {
	window, badWindow := strconv.Atoi(setup.Options["window"])
	timeout, badTimeout := strconv.Atoi(setup.Options["timeout_ms"])
	if badWindow != nil || badTimeout != nil {
		return nil, errors.New("both are whole numbers")
	}
	setup.Promises.MTU = mtu
	return &protocol{window: window, timeout: int64(timeout) * millisecond}, nil
}

// Send carries every class of message as reliable.
func (p *protocol) Send(now int64, message Message, out *Outbox) SendResult {
	if len(message.Bytes) > mtu-header || len(p.queue) == queueLimit {
		return Refused
	}
	p.queue = append(p.queue, makeDatagram(data, p.oldest+uint32(len(p.queue)), message.Bytes))
	p.fillWindow(now, out)
	return Accepted
}

func (p *protocol) Receive(now, from int64, datagram []byte, out *Outbox) {
	if len(datagram) < header {
		return
	}
	number := binary.LittleEndian.Uint32(datagram[1:])
	if datagram[0] == data {
		if number == p.expected {
			out.Deliver(0, 0, datagram[header:])
			p.expected++
		}
		out.Post(Peer, makeDatagram(ack, p.expected, nil), false)
		return
	}
	acked := int(number - p.oldest)
	if acked == 0 || acked > p.sent {
		return
	}
	p.queue = p.queue[acked:]
	p.oldest = number
	p.sent -= acked
	p.due = now + p.timeout
	p.fillWindow(now, out)
}

func (p *protocol) NextWake() int64 {
	if p.sent == 0 {
		return Never
	}
	return p.due
}

func (p *protocol) Tick(now int64, out *Outbox) {
	if now < p.NextWake() {
		return
	}
	for _, datagram := range p.queue[:p.sent] {
		out.Post(Peer, datagram, true)
	}
	p.due = now + p.timeout
	p.timeouts++
	out.Count("timeouts", p.timeouts)
}

// Obey is never called, as the description lists no commands.
func (p *protocol) Obey(now int64, command Command, out *Outbox) {}

func (p *protocol) fillWindow(now int64, out *Outbox) {
	if p.sent == 0 {
		p.due = now + p.timeout
	}
	for ; p.sent < len(p.queue) && p.sent < p.window; p.sent++ {
		out.Post(Peer, p.queue[p.sent], false)
	}
}

func makeDatagram(kind byte, number uint32, body []byte) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte{kind}, number), body...)
}
