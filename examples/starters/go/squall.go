// Serves endpoints to Squall on standard input and output, by version 1 of its process protocol.
// There is no need to change this file.
package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
)

type (
	Reliability int64
	SendResult  int64
	Notice      int64
	Command     int64
)

const Reliable, Unreliable, Passenger, Critical Reliability = 0, 1, 2, 3

// After NotReady, Squall holds messages back until the endpoint notifies Opened.
const Accepted, Refused, NotReady SendResult = 0, 1, 2
const Opened, Rejected, Closed, TimedOut Notice = 0, 1, 2, 3
const SwitchAddress, Disconnect, Reconnect Command = 0, 1, 2

// The bits of a promise, and those of the traits.
const Arrives, Once, InOrder, Intact = 1, 2, 4, 8
const ByteStream, DetectsDamage, Keepalive, PacketTimeout = 1, 2, 4, 8

const Never int64 = math.MaxInt64

// Peer is the address that the other end had at the start.
const Peer int64 = 0

// Promises are what the monitors hold an endpoint to.
type Promises struct {
	ByReliability [4]int64
	Traits        int64
	MTU           int64 // Its largest datagram.
	Timeout       int64 // The shortest silence that may end a connection.
	Patience      int64 // The longest it needs to recover on a sound link.
}

type Setup struct {
	Now              int64
	IsServer         bool
	Client, Channels int64
	Tick             int64
	Seed             int64 // For random numbers. Each endpoint of each run has its own.
	Options          map[string]string
	Promises         Promises // For the endpoint to change.
}

type Message struct {
	Bytes           []byte
	Client, Channel int64
	Reliability     Reliability
}

// An Endpoint is one end of one connection. Times are nanoseconds, and must come from `now` alone.
// One program serves many endpoints and runs, so keep no state in globals, and let nothing depend
// on the order of a map.
type Endpoint interface {
	Send(now int64, message Message, out *Outbox) SendResult
	Receive(now, from int64, datagram []byte, out *Outbox)
	Tick(now int64, out *Outbox)
	// No tick before this time would do anything: 0 for every tick, or Never.
	NextWake() int64
	Obey(now int64, command Command, out *Outbox)
}

// Outbox takes an endpoint's output. Only a shared server needs `client`.
type Outbox struct{ replies []byte }

const askHello, askCreate, askDestroy, askSend, askReceive, askTick, askCommand = 1, 2, 3, 4, 5, 6, 7
const sayDone, sayPost, sayDeliver, sayNotify, sayCount, sayPromise = 128, 129, 130, 131, 132, 133

// Post sends a datagram to Peer, or to an address that Receive has had.
func (out *Outbox) Post(to int64, datagram []byte, isResend bool) {
	resend := int64(0)
	if isResend {
		resend = 1
	}
	out.write(sayPost, datagram, to, resend)
}

func (out *Outbox) Deliver(client, channel int64, message []byte) {
	out.write(sayDeliver, message, client, channel)
}

func (out *Outbox) Notify(client int64, notice Notice, session uint32) {
	out.write(sayNotify, nil, client, int64(notice), int64(session))
}

func (out *Outbox) Count(name string, value int64) { out.write(sayCount, []byte(name), value) }

func (out *Outbox) write(kind uint16, bytes []byte, numbers ...int64) {
	frame := binary.LittleEndian.AppendUint16(out.replies, kind)
	frame = binary.LittleEndian.AppendUint16(frame, uint16(len(numbers)))
	frame = binary.LittleEndian.AppendUint32(frame, uint32(len(bytes)))
	for _, number := range numbers {
		frame = binary.LittleEndian.AppendUint64(frame, uint64(number))
	}
	out.replies = append(frame, bytes...)
}

// Squall is fastest with the program's first thread.
func init() { runtime.LockOSThread() }

// Serve answers until its input ends. An error from `create` refuses the options.
func Serve(description string, create func(*Setup) (Endpoint, error)) {
	requests, replies := bufio.NewReaderSize(os.Stdin, 1<<16), os.Stdout
	os.Stdout = os.Stderr // Standard output carries the replies.
	endpoints := map[int64]Endpoint{}
	out := &Outbox{}
	for {
		request, numbers, bytes, err := readRequest(requests)
		if err != nil {
			return
		}
		switch request {
		case askHello:
			out.write(sayDone, []byte(description), 1, 0)
		case askCreate:
			endpoints[numbers[0]] = createEndpoint(create, numbers, bytes, out)
		case askDestroy:
			delete(endpoints, numbers[0])
		default:
			callEndpoint(endpoints[numbers[0]], request, numbers, bytes, out)
		}
		if requests.Buffered() > 0 && len(out.replies) <= 4096 {
			continue // Requests that came together are answered together.
		}
		if _, err := replies.Write(out.replies); err != nil {
			return
		}
		out.replies = out.replies[:0]
	}
}

func readRequest(requests io.Reader) (request uint16, numbers []int64, bytes []byte, err error) {
	var head [8]byte
	if _, err = io.ReadFull(requests, head[:]); err != nil {
		return
	}
	numbers = make([]int64, binary.LittleEndian.Uint16(head[2:]))
	body := make([]byte, 8*len(numbers)+int(binary.LittleEndian.Uint32(head[4:])))
	_, err = io.ReadFull(requests, body)
	for i := range numbers {
		numbers[i] = int64(binary.LittleEndian.Uint64(body[8*i:]))
	}
	return binary.LittleEndian.Uint16(head[:]), numbers, body[8*len(numbers):], err
}

func createEndpoint(create func(*Setup) (Endpoint, error), numbers []int64, bytes []byte, out *Outbox) Endpoint {
	const all = Arrives | Once | InOrder | Intact
	setup := Setup{numbers[1], numbers[2] != 0, numbers[3], numbers[4], numbers[5], numbers[6],
		map[string]string{}, Promises{[4]int64{all, all, all, all}, 0, 1472, Never, 240e9}}
	for words := strings.Split(string(bytes), "\x00"); len(words) > 1; words = words[2:] {
		setup.Options[words[0]] = words[1]
	}
	endpoint, refusal := create(&setup)
	if refusal != nil {
		out.write(sayDone, []byte(refusal.Error()), 1, 0)
		return nil
	}
	made := setup.Promises
	out.write(sayPromise, nil, append(made.ByReliability[:], made.Traits, made.MTU, made.Timeout, made.Patience)...)
	out.write(sayDone, nil, 0, endpoint.NextWake())
	return endpoint
}

func callEndpoint(endpoint Endpoint, request uint16, numbers []int64, bytes []byte, out *Outbox) {
	now, result := numbers[1], Accepted
	switch request {
	case askSend:
		result = endpoint.Send(now, Message{bytes, numbers[2], numbers[3], Reliability(numbers[4])}, out)
	case askReceive:
		endpoint.Receive(now, numbers[2], bytes, out)
	case askTick:
		endpoint.Tick(now, out)
	case askCommand:
		endpoint.Obey(now, Command(numbers[2]), out)
	}
	out.write(sayDone, nil, int64(result), endpoint.NextWake())
}
