package rest

import (
	"encoding/base64"
	"net/http"
	"strings"
	"testing"
)

// The key, the request and the header are Microsoft's, from "Access control on Cosmos DB resources".
func TestSignatureMatchesMicrosoftsExample(t *testing.T) {
	key, err := base64.StdEncoding.DecodeString("dsZQi3KtZmCv1ljt3VNWNm7sQUF1y5rJfC6kv5JiwvW0EndXdDku/dkKBp8/ufDToSxLzR4y+O/0H/t4bQtVNw==")
	if err != nil {
		t.Fatal(err)
	}
	const published = "type%3dmaster%26ver%3d1.0%26sig%3dc09PEVJrgp2uQRkr934kFbTqhByc7TVr3OHyqlu%2bc%2bc%3d"
	want := strings.NewReplacer("%3d", "%3D", "%2b", "%2B").Replace(published) // An escape's case means nothing.
	if got := sign(key, http.MethodGet, "dbs/ToDoList", "Thu, 27 Apr 2017 00:51:12 GMT"); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestSessionKeepsTheFurthestProgress(t *testing.T) {
	type reply struct{ owner, token string }
	for name, c := range map[string]struct {
		replies []reply
		want    string
	}{
		"a late reply does not go back":       {[]reply{{"a", "0:1#10"}, {"a", "0:1#9"}}, "0:1#10"},
		"regions merge one by one":            {[]reply{{"a", "0:1#5#1=7#2=3"}, {"a", "0:1#6#1=4#2=9"}}, "0:1#6#1=7#2=9"},
		"a later version names the regions":   {[]reply{{"a", "0:2#5#3=1"}, {"a", "0:1#6#1=4"}}, "0:2#5#3=1"},
		"a later version may be shorter":      {[]reply{{"a", "0:1#90"}, {"a", "0:2#80"}}, "0:2#80"},
		"a version may be negative":           {[]reply{{"a", "0:-1#1704"}}, "0:-1#1704"},
		"learning the owner loses nothing":    {[]reply{{"", "0:1#5"}, {"a", "0:1#2"}}, "0:1#5"},
		"a malformed token is ignored":        {[]reply{{"a", "0:1#2"}, {"a", "0:x#y"}, {"", ""}}, "0:1#2"},
		"a container made anew starts afresh": {[]reply{{"a", "0:1#99"}, {"b", "0:1#2"}}, "0:1#2"},
	} {
		t.Run(name, func(t *testing.T) {
			var s session
			for _, r := range c.replies {
				s.observe(http.Header{"X-Ms-Content-Path": {r.owner}, "X-Ms-Session-Token": {r.token}}, Error{})
			}
			if got := s.header(func(string) bool { return true }); got != c.want {
				t.Fatalf("got %q, want %q", got, c.want)
			}
		})
	}
}

// The hashes are those that Microsoft's SDKs test against.
func TestPartitionsHashAsInTheService(t *testing.T) {
	for partition, want := range map[string]string{
		"":                        "32E9366E637A71B4E710384B2F4970A0",
		"partitionKey":            "013AEFCF77FA271571CF665A58C933F1",
		"redmond":                 "22E342F38A486A088463DFF7838A5963",
		strings.Repeat("a", 1024): "332BDF5512AE49615F32C7D98C2DB86C",
	} {
		if got := hashPartition(partition); got != want {
			t.Errorf("%.20q: got %s, want %s", partition, got, want)
		}
	}
}
