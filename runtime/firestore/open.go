package firestore

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"

	apiv1 "cloud.google.com/go/firestore/apiv1"
	"google.golang.org/api/option"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

func init() { datastore.Register("firestore", open) }

// address is a parsed URL. No error quotes the URL, since any part of a mistyped one may be a secret.
type address struct {
	project, database string
	emulator          string // "" for Google's service
}

func invalid(reason string) error { return fmt.Errorf("%w: %s", driver.ErrInvalidArgument, reason) }

// The project may be scoped by a domain, as in example.com:shop, which package url takes for a port.
var (
	urlPattern  = regexp.MustCompile(`^firestore://([^/?#]*)(?:/([^/?#]*))?(?:\?([^#]*))?$`)
	namePattern = regexp.MustCompile(`^[\w.:()-]+$`)
)

func checkNames(project, database string) error {
	if !namePattern.MatchString(project) || !namePattern.MatchString(database) {
		return invalid("the project or the database is empty, or is not an id")
	}
	return nil
}

func parseAddress(raw string) (address, error) {
	parts := urlPattern.FindStringSubmatch(raw)
	if parts == nil {
		return address{}, invalid("the URL is written firestore://project/database")
	}
	database, pathErr := url.PathUnescape(parts[2])
	settings, queryErr := url.ParseQuery(parts[3])
	if pathErr != nil || queryErr != nil {
		return address{}, invalid("the URL is malformed")
	}
	a := address{project: parts[1], database: cmp.Or(database, "(default)"), emulator: os.Getenv("FIRESTORE_EMULATOR_HOST")}
	for name := range settings {
		if name != "emulator" {
			return address{}, invalid("the URL has a setting other than emulator")
		}
		a.emulator = settings.Get(name)
	}
	// An empty setting is refused too, so that an unset variable in a script cannot lead to production.
	if a.emulator != "" || len(settings) > 0 {
		a.emulator = strings.TrimPrefix(a.emulator, "http://")
		if _, port, err := net.SplitHostPort(a.emulator); err != nil || port == "" || strings.ContainsAny(a.emulator, "@/") {
			return address{}, invalid("an emulator's address, in the URL or in FIRESTORE_EMULATOR_HOST, is written host:port")
		}
	}
	return a, checkNames(a.project, a.database)
}

func open(ctx context.Context, raw string) (datastore.Driver, error) {
	a, err := parseAddress(raw)
	if err != nil {
		return nil, err
	}
	var options []option.ClientOption
	if a.emulator != "" {
		conn, err := grpc.NewClient("passthrough:///"+a.emulator,
			grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithPerRPCCredentials(owner{}), grpc.WithNoProxy())
		if err != nil {
			return nil, err
		}
		options = append(options, option.WithGRPCConn(conn))
	}
	// The client may keep the context, to refresh its credentials with.
	client, err := apiv1.NewClient(context.WithoutCancel(ctx), options...)
	if err != nil {
		return nil, err
	}
	d := New(client, a.project, a.database)
	d.owned = true
	return d, nil
}

// owner is the token with which the emulator skips its security rules, as the service does for a server.
type owner struct{}

func (owner) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer owner"}, nil
}

func (owner) RequireTransportSecurity() bool { return false }
