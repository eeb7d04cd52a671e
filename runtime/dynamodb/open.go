package dynamodb

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb/internal/idle"
)

func init() {
	datastore.Register("dynamodb", openDynamoDB)
	datastore.Register("alternator", openAlternator)
}

// address is a parsed URL. No error quotes the URL, since any part of a mistyped one may be a secret.
type address struct {
	host        string
	settings    url.Values
	credentials aws.CredentialsProvider // nil unless the URL has them
}

func invalidURL(reason string) error { return fmt.Errorf("%w: %s", driver.ErrInvalidArgument, reason) }

func parseAddress(raw string, known ...string) (address, error) {
	u, err := url.Parse(raw)
	if err != nil || u.Opaque != "" || u.Fragment != "" || u.Path != "" && u.Path != "/" {
		return address{}, invalidURL("the URL is malformed or has a path; percent-encode any /, ?, # or % in a secret")
	}
	a := address{host: u.Host}
	if a.settings, err = url.ParseQuery(u.RawQuery); err != nil {
		return address{}, invalidURL("the URL's query is malformed")
	}
	known = append(known, "queries")
	for name := range a.settings {
		if !slices.Contains(known, name) {
			return address{}, invalidURL(fmt.Sprintf("the URL has a setting other than %q", known))
		}
	}
	if a.settings.Has("queries") && a.settings.Get("queries") != "eventual" {
		return address{}, invalidURL("the setting queries can only be eventual")
	}
	if u.User != nil {
		secret, _ := u.User.Password()
		if u.User.Username() == "" || secret == "" {
			return address{}, invalidURL("credentials in the URL are written id:secret@")
		}
		a.credentials = credentials.NewStaticCredentialsProvider(u.User.Username(), secret, "")
	}
	return a, nil
}

func openDynamoDB(ctx context.Context, raw string) (datastore.Driver, error) {
	a, err := parseAddress(raw, "region", "endpoint")
	if err != nil {
		return nil, err
	}
	if a.host != "" {
		return nil, invalidURL("the URL has no host: write dynamodb://?region=REGION, and &endpoint=URL for a server of your own")
	}
	endpoint := a.settings.Get("endpoint")
	if u, err := url.Parse(endpoint); endpoint != "" && (err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https") {
		return nil, invalidURL("the endpoint is written http://host:port or https://host")
	}
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(a.settings.Get("region")), config.WithCredentialsProvider(a.credentials))
	if err != nil {
		return nil, fmt.Errorf("load the AWS configuration: %w", err)
	}
	if cfg.Region == "" {
		return nil, invalidURL("there is no region: add ?region=REGION, or set AWS_REGION")
	}
	return a.connect(cfg, endpoint), nil
}

// openAlternator reads nothing of the AWS configuration, whose credentials are for another service.
func openAlternator(_ context.Context, raw string) (datastore.Driver, error) {
	a, err := parseAddress(raw, "tls")
	if err != nil {
		return nil, err
	}
	if a.host == "" {
		return nil, invalidURL("the URL needs a host, as in alternator://host:8000")
	}
	scheme, ok := map[string]string{"": "http://", "false": "http://", "true": "https://"}[a.settings.Get("tls")]
	if !ok {
		return nil, invalidURL("the setting tls is true or false")
	}
	// Requests are signed for some region, also where Alternator checks nothing.
	cfg := aws.Config{Region: "us-east-1", Credentials: a.credentials}
	if cfg.Credentials == nil {
		cfg.Credentials = credentials.NewStaticCredentialsProvider("alternator", "none", "")
	}
	d := a.connect(cfg, scheme+a.host)
	d.alternator = true
	return d, nil
}

// idleConnections lets a busy server reuse its connections, of which the SDK would keep 10.
const idleConnections = 100

// connect makes a client whose connections Close can release, as the SDK's own cannot.
func (a address) connect(cfg aws.Config, endpoint string) *Driver {
	d := New(nil)
	d.eventual = a.settings.Has("queries")
	d.client = dynamodb.NewFromConfig(cfg, idle.Shorten, func(o *dynamodb.Options) {
		if endpoint != "" {
			o.BaseEndpoint = &endpoint
		}
		if configured, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			d.transport = configured.GetTransport()
			d.transport.MaxIdleConnsPerHost = idleConnections
			if recent, ok := o.HTTPClient.(interface{ GetReadTimeout() (time.Duration, bool) }); ok { // Older SDKs have no such setting.
				d.transport.ResponseHeaderTimeout, _ = recent.GetReadTimeout()
			}
			o.HTTPClient = &http.Client{
				Transport:     d.transport,
				CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
			}
		}
	})
	return d
}
