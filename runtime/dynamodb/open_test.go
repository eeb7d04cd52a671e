package dynamodb_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/dynamodb"
)

// isolate gives the SDK dummy credentials, and nothing of this machine's configuration.
func isolate(t *testing.T) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "environment", "AWS_SECRET_ACCESS_KEY": "local", "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_REGION": "", "AWS_DEFAULT_REGION": "",
	} {
		t.Setenv(name, value)
	}
}

func TestBadURLsAreRefusedWithoutBeingQuoted(t *testing.T) {
	isolate(t)
	for url, want := range map[string]string{
		"dynamodb://id:SECRET@host?region=r":                         "has no host",
		"dynamodb://id:SECRET/x@?region=r":                           "percent-encode",
		"dynamodb://SECRET@?region=r":                                "id:secret@",
		"dynamodb://id:SECRET@":                                      "AWS_REGION",
		"dynamodb://?region=r&SECRET":                                `"endpoint"`,
		"dynamodb://?region=r&endpoint=SECRET":                       "http://host:port",
		"dynamodb://?region=r&endpoint=http://id:SECRET@127.0.0.1:1": "http://host:port",
		"dynamodb://?region=r&queries=SECRET":                        "eventual",
		"dynamodb://?region=%SECRET":                                 "query is malformed",
		"alternator://id:SECRET@":                                    "needs a host",
		"alternator:SECRET":                                          "malformed",
		"alternator://127.0.0.1:1?tls=SECRET":                        "true or false",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := datastore.Open(t.Context(), url)
			if !errors.Is(err, datastore.ErrInvalidArgument) {
				t.Fatalf("%s: got %v", url, err)
			}
			wantText(t, err.Error(), want, "!SECRET")
		})
	}
}

func TestWhoseCredentialsSign(t *testing.T) {
	isolate(t)
	for url, want := range map[string]string{
		"dynamodb://?region=eu-west-2&endpoint=http://%s":           "Credential=environment/",
		"dynamodb://id:secret@?region=eu-west-2&endpoint=http://%s": "Credential=id/",
		"alternator://id:secret@%s":                                 "Credential=id/",
		"alternator://%s":                                           "!environment",
	} {
		s := script(t, ok("{}"))
		write(t, open(t, fmt.Sprintf(url, s.addr)).Table(scriptedSchema), put("k", ""))
		wantText(t, fmt.Sprint(s.sent(), s.headers), want)
	}
}

func TestAlternatorOverTLS(t *testing.T) {
	if got := *dynamodb.ClientOf(open(t, "alternator://127.0.0.1:8043?tls=true")).Options().BaseEndpoint; got != "https://127.0.0.1:8043" {
		t.Errorf("the endpoint is %s", got)
	}
}
