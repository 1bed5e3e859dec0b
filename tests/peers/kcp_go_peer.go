// A kcp-go peer with no encryption or FEC: "server" echoes, and "client ADDRESS" checks an echo.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"math/rand"
	"os"
	"time"

	kcp "github.com/xtaci/kcp-go"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func tune(session *kcp.UDPSession) {
	session.SetNoDelay(1, 10, 2, 1)
	session.SetWindowSize(128, 128)
}

func serve() {
	listener, err := kcp.ListenWithOptions("127.0.0.1:0", nil, 0, 0)
	must(err)
	fmt.Println(listener.Addr())
	for {
		session, err := listener.AcceptKCP()
		must(err)
		tune(session)
		go io.Copy(session, session)
	}
}

func check(address string) {
	session, err := kcp.DialWithOptions(address, nil, 0, 0)
	must(err)
	tune(session)
	must(session.SetDeadline(time.Now().Add(2 * time.Minute)))
	var sent []byte
	for i := 0; i < 100; i++ {
		message := make([]byte, 1+rand.Intn([]int{50, 9000}[i%2]))
		rand.Read(message)
		_, err = session.Write(message)
		must(err)
		sent = append(sent, message...)
	}
	echoed := make([]byte, len(sent))
	_, err = io.ReadFull(session, echoed)
	must(err)
	if !bytes.Equal(sent, echoed) {
		log.Fatal("the echo differs")
	}
	fmt.Println(len(sent), "bytes came back in order")
}

func main() {
	if os.Args[1] == "server" {
		serve()
	} else {
		check(os.Args[2])
	}
}
