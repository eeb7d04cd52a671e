// Package faultproxy is a TCP proxy for tests, which breaks one chosen exchange between a
// client and a server on loopback.
//
// It knows no protocol. An exchange is what a client sends before the server speaks again,
// with the server's answer. Breaking the first exchange of a call, then the second, and so
// on reaches every point at which the call can fail.
package faultproxy

import (
	"fmt"
	"net"
	"sync"
)

// Proxy passes connections on to one server.
type Proxy struct {
	target   string
	listener net.Listener
	running  sync.WaitGroup

	mu        sync.Mutex
	closed    bool
	links     map[*link]bool
	exchanges int
	armed     *Trap
}

// Start listens on a free port of loopback, for the server at target.
func Start(target string) (*Proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the fault proxy: %w", err)
	}
	p := &Proxy{target: target, listener: listener, links: map[*link]bool{}}
	p.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() { p.serve(client.(*net.TCPConn)) })
		}
	})
	return p, nil
}

// Addr returns the host and port for clients.
func (p *Proxy) Addr() string { return p.listener.Addr().String() }

// Exchanges returns how many have begun so far.
func (p *Proxy) Exchanges() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.exchanges
}

// Connections returns how many are open.
func (p *Proxy) Connections() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.links)
}

// Close ends all connections, and returns when nothing of the proxy runs any more.
func (p *Proxy) Close() {
	_ = p.listener.Close()
	p.mu.Lock()
	p.closed = true
	for l := range p.links {
		l.close()
	}
	p.mu.Unlock()
	p.running.Wait()
}

func (p *Proxy) serve(client *net.TCPConn) {
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	l := newLink(client, server)
	defer l.close()
	if !p.track(l) {
		return
	}
	p.running.Go(func() { l.pump(client, l.requests) })
	p.running.Go(func() { l.pump(server, l.replies) })
	l.relay(p.begin)
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.links, l)
}

func (p *Proxy) track(l *link) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.links[l] = true
	}
	return !p.closed
}

// begin counts an exchange, and returns the trap that it springs, if any.
func (p *Proxy) begin() *Trap {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.exchanges++
	t := p.armed
	if t == nil || p.exchanges <= t.at {
		return nil
	}
	p.armed = nil
	return t
}
