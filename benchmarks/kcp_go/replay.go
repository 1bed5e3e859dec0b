// Gives one real kcp-go session the writes and datagrams that a simulated end got, at the same
// times, and records what it sends. It is built with Go's faketime tag, so its clock is virtual.
// The arguments are a JSON file to read and one to write.
package main

import (
	"encoding/json"
	"io"
	"log"
	"net"
	"os"
	"time"

	kcp "github.com/xtaci/kcp-go"
)

type event struct {
	At      time.Duration
	IsWrite bool
	Bytes   []byte
}

type script struct {
	Data, Parity, Mtu, SendWindow, ReceiveWindow int
	Nodelay                                      [4]int
	Stream, WriteDelay, AckNodelay               bool
	Events                                       []event
	Until                                        time.Duration
}

type wire struct {
	net.PacketConn
	start    time.Time
	arriving chan []byte
	sent     []event
}

var peer = &net.UDPAddr{}

func (w *wire) ReadFrom(into []byte) (int, net.Addr, error) {
	return copy(into, <-w.arriving), peer, nil
}

func (w *wire) WriteTo(datagram []byte, _ net.Addr) (int, error) {
	w.sent = append(w.sent, event{At: time.Since(w.start), Bytes: append([]byte{}, datagram...)})
	return len(datagram), nil
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	text, err := os.ReadFile(os.Args[1])
	must(err)
	var s script
	must(json.Unmarshal(text, &s))

	w := &wire{start: time.Now(), arriving: make(chan []byte)}
	session, err := kcp.NewConn3(1, peer, nil, s.Data, s.Parity, w)
	must(err)
	session.SetNoDelay(s.Nodelay[0], s.Nodelay[1], s.Nodelay[2], s.Nodelay[3])
	// It ignores a zero, and so keeps its own default.
	session.SetWindowSize(s.SendWindow, s.ReceiveWindow)
	session.SetMtu(s.Mtu)
	session.SetStreamMode(s.Stream)
	session.SetWriteDelay(s.WriteDelay)
	session.SetACKNoDelay(s.AckNodelay)

	writes := make(chan []byte, len(s.Events))
	go io.Copy(io.Discard, session)
	go func() {
		for message := range writes {
			session.Write(message)
		}
	}()
	for _, each := range s.Events {
		// Virtual time moves only when all else is done, so events of one instant keep their order.
		time.Sleep(time.Nanosecond)
		time.Sleep(each.At - time.Since(w.start))
		if each.IsWrite {
			writes <- each.Bytes
		} else {
			w.arriving <- each.Bytes
		}
	}
	time.Sleep(s.Until - time.Since(w.start))

	text, err = json.Marshal(w.sent)
	must(err)
	must(os.WriteFile(os.Args[2], text, 0o644))
}
