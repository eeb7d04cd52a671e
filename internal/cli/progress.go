package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/celerity-dsgen/dsgen/internal/diag"
)

// progress is a bar that moves to and fro, since no store tells a table's size cheaply.
// It is safe for concurrent use.
type progress struct {
	mu             sync.Mutex
	out            io.Writer
	isTerminal     bool
	label          string
	items, frames  int
	started, drawn time.Time
}

func newProgress(w io.Writer, label string) *progress {
	p := &progress{out: w, label: diag.Printable(label), started: time.Now()}
	if file, ok := w.(*os.File); ok {
		info, err := file.Stat()
		p.isTerminal = err == nil && info.Mode()&os.ModeCharDevice != 0
	}
	return p
}

func (p *progress) advance(items int) {
	const room = 16
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.items += items; !p.isTerminal || time.Since(p.drawn) < 100*time.Millisecond {
		return
	}
	at := min(p.frames%(2*room), 2*room-p.frames%(2*room))
	p.frames, p.drawn = p.frames+1, time.Now()
	rate := ""
	if elapsed := p.drawn.Sub(p.started); elapsed >= time.Second {
		rate = fmt.Sprintf(", %.0f a second\x1b[K", float64(p.items)/elapsed.Seconds())
	}
	_, _ = fmt.Fprintf(p.out, "\r[%*s====%*s] %s: %d items%s", at, "", room-at, "", p.label, p.items, rate)
}

// Write prints whole lines where the bar was, which comes back with the next advance.
func (p *progress) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.drawn.IsZero() {
		_, _ = io.WriteString(p.out, "\r\x1b[K")
		p.drawn = time.Time{}
	}
	return p.out.Write(lines)
}

func (p *progress) erase() { _, _ = p.Write(nil) }
