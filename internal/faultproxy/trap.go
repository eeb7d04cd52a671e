package faultproxy

// Kind says what happens to an exchange. Each but Stall also ends the connection.
type Kind int

// The kinds of fault.
const (
	// DropRequest keeps the request from the server.
	DropRequest Kind = iota
	// DropReply lets the server answer, and keeps the answer from the client.
	DropReply
	// CutReply passes on the first half of the answer.
	CutReply
	// Reset resets the client's connection while the server works on the request.
	Reset
	// Delay hangs up on the client, and hands the request to the server only at [Trap.Finish].
	Delay
	// Stall holds the answer back until [Trap.Finish].
	Stall
	// Throttle answers in the server's place, with [Fault.Refusal].
	Throttle
)

// Fault describes how to break one exchange.
type Fault struct {
	Kind Kind
	// After is how many exchanges pass first, on any connection.
	After int
	// Meanwhile, unless nil, runs just before the client can notice the fault.
	Meanwhile func()
	// Refusal gives Throttle its answer. If that is nil, the exchange is left alone.
	Refusal func(request []byte) []byte
}

// Trap is a fault that waits for its exchange.
type Trap struct {
	fault    Fault
	proxy    *Proxy
	at       int
	released chan struct{}
	// struck receives whether the exchange was broken, once the server is done with it.
	struck chan bool
}

// Arm sets a trap. It must be finished before the next is set.
func (p *Proxy) Arm(f Fault) *Trap {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.armed = &Trap{fault: f, proxy: p, at: p.exchanges + f.After, released: make(chan struct{}), struck: make(chan bool, 1)}
	return p.armed
}

// Finish lets go of what the trap holds back, waits until the server has dealt with it,
// and reports whether an exchange was broken.
func (t *Trap) Finish() bool {
	t.proxy.mu.Lock()
	waiting := t.proxy.armed == t
	t.proxy.armed = nil
	t.proxy.mu.Unlock()
	close(t.released)
	return !waiting && <-t.struck
}

func (t *Trap) meanwhile() {
	if t.fault.Meanwhile != nil {
		t.fault.Meanwhile()
	}
}

// spring breaks the exchange whose request starts with first, and reports whether it did.
// A write that fails needs no handling here: the relay sees that connection end.
func (t *Trap) spring(l *link, first []byte) bool {
	switch t.fault.Kind {
	case DropRequest:
		t.meanwhile()
	case DropReply, CutReply:
		reply := l.ask(first)
		// Hanging up ends an open transaction, for whose locks Meanwhile might wait.
		_ = l.server.Close()
		t.meanwhile()
		if t.fault.Kind == CutReply {
			_, _ = l.client.Write(reply[:len(reply)/2])
		}
	case Reset:
		_, _ = l.server.Write(gather(first, l.requests, quiet))
		t.meanwhile()
		_ = l.client.SetLinger(0)
		_ = l.client.Close()
		l.ask(nil)
	case Delay:
		request := gather(first, l.requests, quiet)
		t.meanwhile()
		_ = l.client.Close()
		if t.awaitRelease(l) {
			l.ask(request)
		}
	case Stall:
		reply := l.ask(first)
		t.meanwhile()
		t.awaitRelease(l)
		_, _ = l.client.Write(reply)
		return true
	case Throttle:
		request := gather(first, l.requests, quiet)
		refusal := t.fault.Refusal(request)
		if refusal == nil {
			_, _ = l.client.Write(l.ask(request))
			return false
		}
		_ = l.server.Close()
		t.meanwhile()
		_, _ = l.client.Write(refusal)
		// Closing on a request that is still arriving would reset the connection, refusal and all.
		_ = l.client.CloseWrite()
		gather(nil, l.requests, linger)
	}
	l.close()
	return true
}

func (t *Trap) awaitRelease(l *link) bool {
	select {
	case <-t.released:
		return true
	case <-l.done:
		return false
	}
}
