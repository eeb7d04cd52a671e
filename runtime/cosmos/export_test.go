package cosmos

import (
	"context"
	"net"
	"net/http"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
)

// Send makes a request below the database, as another program would.
func (d *Driver) Send(ctx context.Context, r rest.Request) ([]byte, error) {
	r.Path = "dbs/" + d.database + "/" + r.Path
	reply, err := d.client.Do(ctx, r)
	return reply.Body, err
}

// Drop deletes a container, if it exists.
func (d *Driver) Drop(ctx context.Context, container string) error {
	_, err := d.Send(ctx, rest.Request{Method: http.MethodDelete, Path: "colls/" + container})
	if rest.Refusal(err).Status == http.StatusNotFound {
		return nil
	}
	return err
}

// DialOnly makes every connection go to one address. It must come before any request.
func (d *Driver) DialOnly(addr string) {
	d.transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr)
	}
}
