package firestore_test

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
)

// The parts of HTTP/2 (RFC 9113) that the fault cases need.
const (
	preface     = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
	frameHeader = 9

	dataFrame, headersFrame, settingsFrame, goAwayFrame = 0, 1, 4, 7

	endStream, ack, endHeaders = 1, 1, 4
)

// takeTurns returns the address of a relay to target, which changes no byte but passes on
// only whole requests and replies. The fault proxy takes each turn to speak for an exchange,
// and HTTP/2 sends pings and window updates at any time. One relay goes on each side of it.
func takeTurns(t *testing.T, target string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var relays sync.WaitGroup
	t.Cleanup(func() {
		must(t, listener.Close())
		relays.Wait()
	})
	relays.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			relays.Go(func() { passMessages(server, client, len(preface)) })
			relays.Go(func() { passMessages(client, server, 0) })
		}
	})
	return listener.Addr().String()
}

// passMessages copies frames that follow a preface, until the sender ends.
func passMessages(to, from net.Conn, prefaceLength int) {
	var held bytes.Buffer
	source := bufio.NewReader(from)
	_, err := io.CopyN(&held, source, int64(prefaceLength))
	for err == nil {
		if _, err = io.CopyN(&held, source, frameHeader); err != nil {
			break
		}
		length, kind, flags, _ := parseFrame(held.Bytes()[held.Len()-frameHeader:])
		_, err = io.CopyN(&held, source, int64(length))
		if kind <= headersFrame && flags&endStream != 0 || kind == settingsFrame && flags&ack == 0 || kind == goAwayFrame {
			_, _ = held.WriteTo(to) // The other direction notices a receiver that is gone.
		}
	}
	_, _ = held.WriteTo(to)
	_ = to.Close()
}

func parseFrame(b []byte) (length int, kind, flags byte, stream []byte) {
	return int(binary.BigEndian.Uint32(b) >> 8), b[3], b[4], b[5:frameHeader]
}

func frame(kind, flags byte, stream, payload []byte) []byte {
	return slices.Concat([]byte{0, 0, byte(len(payload)), kind, flags}, stream, payload)
}

// throttle answers a request with RESOURCE_EXHAUSTED, and says that the connection takes no other.
func throttle(request []byte) []byte {
	for request = bytes.TrimPrefix(request, []byte(preface)); len(request) >= frameHeader; {
		length, kind, _, stream := parseFrame(request)
		if kind == headersFrame {
			zero := make([]byte, 4)
			const headers = "\x88" + "\x00\x0ccontent-type\x10application/grpc" + "\x00\x0bgrpc-status\x018"
			return append(frame(goAwayFrame, 0, zero, slices.Concat(stream, zero)), frame(headersFrame, endStream|endHeaders, stream, []byte(headers))...)
		}
		request = request[min(len(request), frameHeader+length):]
	}
	return nil
}
