package released

import (
	"encoding/json"
	"reflect"
	"slices"
	"testing"

	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/release"
	"github.com/celerity-dsgen/dsgen/internal/e2e/released/internal/snapshot"
	"github.com/celerity-dsgen/dsgen/internal/testserver"
)

func TestStoredDataOpens(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release.Release) {
		for output, flags := range map[string][]string{"frozen output": nil, "fresh output": {regenerate(t, r)}} {
			program, err := r.BuildStored(t.Context(), t.TempDir(), flags...)
			must(t, err)
			for _, store := range snapshot.Stores {
				t.Run(output+"/"+store.Name, func(t *testing.T) {
					server, err := store.Start(t.Context())
					if err != nil {
						testserver.Unavailable(t, store.Name, err)
					}
					defer server.Stop()
					must(t, server.Restore(t.Context(), read(t, r.Path(release.Stored, store.File))))
					_, err = release.Run(t.Context(), "", program, "check", server.URL, r.Notes(store.Name))
					must(t, err)
				})
			}
		}
	})
}

// Firestore's emulator needs no index, so there Verify accepts any database.
func TestFirestoreNeedsNoNewIndex(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release.Release) {
		exported, err := r.FirestoreIndexes(t.Context(), todaysTool(t))
		must(t, err)
		var deployed, needed map[string][]map[string]any
		must(t, json.Unmarshal(read(t, r.Path(release.Stored, release.IndexesFile)), &deployed))
		must(t, json.Unmarshal([]byte(exported), &needed))
		if len(needed["indexes"]) == 0 {
			t.Fatalf("no index was exported: %s", exported)
		}
		for list, entries := range needed {
			for _, entry := range entries {
				if reflect.DeepEqual(entry["indexes"], []any{}) && entry["ttl"] == nil {
					continue // It only exempts a field from indexing, which no query needs.
				}
				if !slices.ContainsFunc(deployed[list], func(have map[string]any) bool { return reflect.DeepEqual(have, entry) }) {
					t.Errorf("the release's %s lack %v", list, entry)
				}
			}
		}
	})
}
