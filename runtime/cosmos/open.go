package cosmos

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"strings"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
)

const keyVariable = "AZURE_COSMOS_KEY"

func init() { datastore.Register("cosmos", open) }

// open never quotes the URL, since any part of a mistyped one may be the key.
func open(_ context.Context, raw string) (datastore.Driver, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || u.Fragment != "" || strings.Contains(u.Path, "@") {
		return nil, invalid("the URL is written cosmos://account/database or cosmos://:key@account/database, with the key percent-encoded")
	}
	settings, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, invalid("the URL's query is malformed")
	}
	for name, values := range settings {
		if len(values) > 1 || name != "endpoint" && (name != "consistency" || values[0] != "session") {
			return nil, invalid("the URL's settings are endpoint=URL and consistency=session, once each")
		}
	}
	key, inURL := u.User.Password()
	if u.User != nil && !inURL {
		return nil, invalid("a key in the URL follows a colon, as in cosmos://:key@account/database")
	}
	if key = cmp.Or(key, os.Getenv(keyVariable)); key == "" {
		return nil, invalid("there is no account key: set " + keyVariable + ", or give cosmos.New an Entra credential")
	}
	endpoint := "https://" + u.Host
	if settings.Has("endpoint") {
		endpoint = settings.Get("endpoint")
	} else if !strings.ContainsAny(u.Host, ".:") {
		endpoint += ".documents.azure.com"
	}
	d, err := NewWithKey(endpoint, strings.TrimPrefix(u.Path, "/"), key, &Options{AcceptSessionConsistency: settings.Has("consistency")})
	if err != nil {
		return nil, err
	}
	return d, nil
}
