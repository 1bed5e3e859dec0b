// As protocol.py.
package main

import "errors"

const hello = 255
const description = `{"shared_server": true, "channels": 3, "options": {"mood": {"default": "glad"}},
  "commands": ["switch_address", "disconnect", "reconnect"]}`

type exercise struct {
	setup     *Setup
	addresses map[int64]int64
	session   uint32
	total     int64
}

func main() {
	Serve(description, func(setup *Setup) (Endpoint, error) {
		if setup.Options["mood"] != "glad" {
			return nil, errors.New("it is " + setup.Options["mood"])
		}
		setup.Promises.ByReliability = [4]int64{Intact, Intact, Intact, Intact}
		setup.Promises.MTU = 300
		return &exercise{setup: setup, addresses: map[int64]int64{}}, nil
	})
}

func (e *exercise) note(value int64, out *Outbox) {
	e.total = (e.total*31 + value) % 1000003
	out.Count("total", e.total)
}

func (e *exercise) greet(out *Outbox) {
	out.Post(Peer, []byte{byte(e.setup.Client), hello, byte(e.session)}, false)
}

func (e *exercise) open(out *Outbox) {
	e.session++
	out.Notify(0, Opened, e.session)
	e.greet(out)
}

func (e *exercise) Send(now int64, message Message, out *Outbox) SendResult {
	to, isKnown := e.addresses[message.Client]
	if e.setup.IsServer && !isKnown {
		return NotReady
	}
	e.note(now+int64(message.Reliability), out)
	out.Post(to, append([]byte{byte(message.Client), byte(message.Channel)}, message.Bytes...), message.Channel == 1)
	return Accepted
}

func (e *exercise) Receive(now, from int64, datagram []byte, out *Outbox) {
	if datagram[1] != hello {
		out.Deliver(int64(datagram[0]), int64(datagram[1]), datagram[2:])
		return
	}
	e.addresses[int64(datagram[0])] = from
	out.Notify(int64(datagram[0]), Opened, uint32(datagram[2]))
}

func (e *exercise) NextWake() int64 {
	if e.setup.IsServer || e.session > 0 {
		return Never
	}
	return 0
}

func (e *exercise) Tick(now int64, out *Outbox) {
	for _, value := range []int64{e.setup.Seed % 1000, e.setup.Now, e.setup.Tick, e.setup.Channels} {
		e.note(value, out)
	}
	e.open(out)
}

func (e *exercise) Obey(now int64, command Command, out *Outbox) {
	e.note(int64(command), out)
	if command == SwitchAddress {
		e.greet(out)
		return
	}
	out.Notify(0, Closed, e.session)
	if command == Reconnect {
		e.open(out)
	}
}
