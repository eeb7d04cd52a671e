package faultproxy

import (
	"net"
	"slices"
	"sync"
	"time"
)

const (
	// A message is taken to be whole after this much silence.
	quiet = 5 * time.Millisecond
	// A client has this long to take a refusal and hang up.
	linger = 200 * time.Millisecond
	// Some requests, such as a farewell, get no answer.
	patience = 5 * time.Second
)

// A link is a client's connection, and the one that was made to the server for it.
type link struct {
	client *net.TCPConn
	server net.Conn
	// These carry what each side sends, and are closed when it has no more.
	requests, replies chan []byte
	done              chan struct{}
	close             func()
}

func newLink(client *net.TCPConn, server net.Conn) *link {
	l := &link{client: client, server: server, requests: make(chan []byte), replies: make(chan []byte), done: make(chan struct{})}
	l.close = sync.OnceFunc(func() {
		close(l.done)
		_ = client.Close()
		_ = server.Close()
	})
	return l
}

func (l *link) pump(from net.Conn, to chan<- []byte) {
	defer close(to)
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		select {
		case to <- slices.Clone(buffer[:n]):
		case <-l.done:
			return
		}
	}
}

// relay passes bytes both ways until either side ends. It calls begin for each exchange.
func (l *link) relay(begin func() *Trap) {
	for answered := true; ; {
		select {
		case chunk, open := <-l.requests:
			if !open {
				return
			}
			if answered {
				if trap := begin(); trap != nil {
					trap.struck <- trap.spring(l, chunk)
					continue
				}
			}
			answered = false
			if _, err := l.server.Write(chunk); err != nil {
				return
			}
		case chunk, open := <-l.replies:
			if !open {
				return
			}
			answered = true
			if _, err := l.client.Write(chunk); err != nil {
				return
			}
		}
	}
}

// ask sends a request, with whatever the client adds to it, and returns the server's answer.
func (l *link) ask(request []byte) []byte {
	_, _ = l.server.Write(request)
	for requests, timeout := l.requests, time.After(patience); ; {
		select {
		case chunk, open := <-requests:
			if !open {
				requests = nil
			}
			_, _ = l.server.Write(chunk)
		case chunk := <-l.replies:
			return gather(chunk, l.replies, quiet)
		case <-timeout:
			return nil
		}
	}
}

// gather returns the message that starts with first, and ends in a silence.
func gather(first []byte, rest <-chan []byte, silence time.Duration) []byte {
	for {
		select {
		case chunk, open := <-rest:
			if !open {
				return first
			}
			first = append(first, chunk...)
		case <-time.After(silence):
			return first
		}
	}
}
