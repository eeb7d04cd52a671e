package firestore

import "testing"

func TestEmulatorsAddress(t *testing.T) {
	for name, c := range map[string]struct {
		variable, url, want string
		refused             bool
	}{
		"none means Google's service":  {url: "firestore://example.com:shop/d"},
		"from the environment":         {variable: "127.0.0.1:1", url: "firestore://p/d", want: "127.0.0.1:1"},
		"the URL's comes first":        {variable: "127.0.0.1:1", url: "firestore://p/d?emulator=127.0.0.1:2", want: "127.0.0.1:2"},
		"an empty one is not Google's": {url: "firestore://p/d?emulator=", refused: true},
	} {
		t.Setenv("FIRESTORE_EMULATOR_HOST", c.variable)
		if got, err := parseAddress(c.url); got.emulator != c.want || (err != nil) != c.refused {
			t.Errorf("%s: got %+v and %v", name, got, err)
		}
	}
}
