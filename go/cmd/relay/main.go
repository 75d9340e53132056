// Relay lets pods reach a server on the user's loopback, wherever the Docker engine runs.
//
// It runs in a kind node under `docker exec`. It prints the port that it listens on to standard
// error, and passes each connection on as one HTTP/2 stream over standard input and output.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
)

func main() {
	if len(os.Args) != 2 || net.ParseIP(os.Args[1]) == nil {
		log.Fatal("give an IP address to listen on")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(os.Args[1], "0"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Fprintln(os.Stderr, listener.Addr().(*net.TCPAddr).Port)
	log.Fatal(relay(listener, os.Stdin, os.Stdout))
}

// relay returns once the other side has closed `in`.
func relay(listener net.Listener, in io.Reader, out io.Writer) error {
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(out, far) }()
	go func() {
		_, _ = io.Copy(far, in)
		listener.Close()
	}()
	transport := &http.Transport{
		Protocols:   new(http.Protocols),
		DialContext: func(context.Context, string, string) (net.Conn, error) { return near, nil },
	}
	transport.Protocols.SetUnencryptedHTTP2(true)
	tunnel, err := transport.NewClientConn(context.Background(), "http", "rig:80")
	if err != nil {
		return err
	}
	for {
		connection, err := listener.Accept()
		if err != nil {
			return err
		}
		go pass(connection, tunnel)
	}
}

// pass ends when either side hangs up. The client sees any error as a closed connection.
func pass(connection net.Conn, tunnel http.RoundTripper) {
	defer connection.Close()
	request, _ := http.NewRequest(http.MethodPost, "http://rig", connection)
	response, err := tunnel.RoundTrip(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	_, _ = io.Copy(connection, response.Body)
}
