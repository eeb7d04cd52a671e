package dynamodb

import (
	"io"
	"net/http"
	"sync/atomic"
)

// watchedBody is the body of one attempt. A request cannot be applied without its body, so one
// whose body nobody began to read was never sent, be the cause a name, a dial, a proxy or a TLS handshake.
//
// It also hides the WriteTo of the SDK's body, which fails once a reply starts. If the transport
// is still checking for the body's end then, it would drop the connection under the reply.
type watchedBody struct {
	io.ReadCloser
	state atomic.Int32
}

const (
	unread int32 = iota
	begun
	withdrawn
)

func (b *watchedBody) Read(p []byte) (int, error) {
	if b.state.CompareAndSwap(unread, begun); b.state.Load() == withdrawn {
		return 0, http.ErrBodyReadAfterClose
	}
	return b.ReadCloser.Read(p)
}

// withdraw reports whether the body is unread, and then keeps it so: a transport may outlive a cancelled call.
func (b *watchedBody) withdraw() bool { return b.state.CompareAndSwap(unread, withdrawn) }
