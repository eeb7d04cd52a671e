package faultproxy

import (
	"bufio"
	"errors"
	"io"
	"net"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// startEcho returns a proxy for a server that repeats each line, and the lines that reached it.
func startEcho(t *testing.T) (*Proxy, *atomic.Int64) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	lines := new(atomic.Int64)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				for scanner := bufio.NewScanner(conn); scanner.Scan(); {
					lines.Add(1)
					_, _ = io.WriteString(conn, scanner.Text()+"\n")
				}
				_ = conn.Close()
			}()
		}
	}()
	p, err := Start(listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p, lines
}

func dial(t *testing.T, p *Proxy) net.Conn {
	t.Helper()
	conn, err := net.Dial("tcp", p.Addr())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func say(conn net.Conn, line string) (string, error) {
	if _, err := io.WriteString(conn, line); err != nil {
		return "", err
	}
	return bufio.NewReader(conn).ReadString('\n')
}

func TestFaults(t *testing.T) {
	for _, tc := range []struct {
		name  string
		fault Fault
		// What the client gets, and whether the server has the line at the fault and in the end.
		reply          string
		err            error
		before, after  int64
		left, eitherOr bool
	}{
		{name: "dropped request never arrives", fault: Fault{Kind: DropRequest}, err: io.EOF},
		{name: "dropped reply was applied", fault: Fault{Kind: DropReply}, err: io.EOF, before: 1, after: 1},
		{name: "cut reply ends halfway", fault: Fault{Kind: CutReply}, reply: "abc", err: io.EOF, before: 1, after: 1},
		{name: "reset request still arrives", fault: Fault{Kind: Reset}, err: syscall.ECONNRESET, eitherOr: true, after: 1},
		{name: "delayed request arrives late", fault: Fault{Kind: Delay}, err: io.EOF, after: 1},
		{name: "throttled request is answered for the server", reply: "no abcde\n",
			fault: Fault{Kind: Throttle, Refusal: func(request []byte) []byte { return append([]byte("no "), request...) }}},
		{name: "request without a refusal passes", reply: "abcde\n", after: 1, left: true,
			fault: Fault{Kind: Throttle, Refusal: func([]byte) []byte { return nil }}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			p, lines := startEcho(t)
			conn := dial(t, p)
			var before int64
			tc.fault.After, tc.fault.Meanwhile = 1, func() { before = lines.Load() - 1 }
			trap := p.Arm(tc.fault)
			if reply, err := say(conn, "first\n"); reply != "first\n" {
				t.Fatalf("the exchange before the fault gave %q, %v", reply, err)
			}
			if reply, err := say(conn, "abcde\n"); reply != tc.reply || !errors.Is(err, tc.err) {
				t.Errorf("got %q, %v; want %q, %v", reply, err, tc.reply, tc.err)
			}
			if struck := trap.Finish(); struck == tc.left {
				t.Errorf("Finish returned %v", struck)
			}
			if after := lines.Load() - 1; after != tc.after || (before != tc.before && !tc.eitherOr) {
				t.Errorf("the server had %d lines at the fault and %d after it, want %d and %d", before, after, tc.before, tc.after)
			}
			if reply, err := say(dial(t, p), "next\n"); reply != "next\n" || p.Exchanges() != 3 {
				t.Errorf("exchange %d gave %q, %v", p.Exchanges(), reply, err)
			}
		})
	}
}

func TestStalledReplyArrivesAtFinish(t *testing.T) {
	p, _ := startEcho(t)
	conn := dial(t, p)
	trap := p.Arm(Fault{Kind: Stall, Meanwhile: func() { _ = conn.SetReadDeadline(time.Now().Add(20 * time.Millisecond)) }})
	if reply, err := say(conn, "line\n"); err == nil {
		t.Fatalf("got %q during the stall", reply)
	}
	_ = conn.SetReadDeadline(time.Time{})
	struck := trap.Finish()
	if reply, err := bufio.NewReader(conn).ReadString('\n'); !struck || reply != "line\n" || p.Connections() != 1 {
		t.Errorf("got %v, %q, %v on %d connections", struck, reply, err, p.Connections())
	}
}

func TestFinishDisarms(t *testing.T) {
	p, _ := startEcho(t)
	if p.Arm(Fault{Kind: DropRequest}).Finish() {
		t.Error("a trap struck without an exchange")
	}
	if reply, err := say(dial(t, p), "line\n"); reply != "line\n" {
		t.Errorf("got %q, %v", reply, err)
	}
}
