package cosmos

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/rest"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
)

// definition is a container as the store describes it.
type definition struct {
	shortfall
	properties *properties
	text       []byte
	etag       string
	// building says that an index is not ready for use yet.
	building bool
}

func (t *table) parseDefinition(text []byte) (definition, error) {
	var p properties
	if err := json.Unmarshal(text, &p); err != nil {
		return definition{}, fmt.Errorf("read the container's definition: %w", err)
	}
	return definition{shortfall: p.shortfall(t.schema), properties: &p, text: text}, nil
}

func (t *table) describe(ctx context.Context) (definition, error) {
	header := http.Header{"X-Ms-Documentdb-Populatequotainfo": {"true"}} // It asks for the progress too.
	reply, err := t.client.Do(ctx, rest.Request{Method: http.MethodGet, Path: t.container.Path, Header: header})
	if err != nil {
		return definition{}, err
	}
	d, err := t.parseDefinition(reply.Body)
	progress, absent := strconv.Atoi(reply.Header.Get("X-Ms-Documentdb-Collection-Index-Transformation-Progress"))
	d.etag, d.building = reply.Header.Get("Etag"), absent == nil && progress >= 0 && progress < 100
	t.policy.Store(d.properties)
	return d, err
}

func (t *table) Provision(ctx context.Context) error {
	if t.err != nil {
		return t.err
	}
	const firstPause, maxPause, maxChanges = 10 * time.Millisecond, 5 * time.Second, 10
	for pause, changes := firstPause, 0; changes < maxChanges; {
		d, err := t.describe(ctx)
		switch {
		case rest.Refusal(err).Missing():
			changes, err = changes+1, t.create(ctx)
		case err != nil:
		case d.unfit != nil:
			err = errors.New(strings.Join(d.unfit, "; "))
		case d.lacking != nil:
			changes, err = changes+1, t.change(ctx, http.MethodPut, t.container.Path, d)
		case !d.building:
			return t.recordKeys(ctx)
		default:
			select {
			case <-time.After(pause):
				pause = min(2*pause, maxPause)
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if err != nil {
			return err
		}
	}
	return fmt.Errorf("container %q still falls short after %d changes: Verify says how", t.schema.Name, maxChanges)
}

// create makes the container, or else its database. It indexes only what queries order by,
// since each indexed path adds to the price of every write.
func (t *table) create(ctx context.Context) error {
	d, err := t.parseDefinition([]byte(`{"id":` + quote(t.schema.Name) + `,"partitionKey":{"paths":["` + partitionPath + `"],"kind":"Hash","version":2},` +
		`"indexingPolicy":{"indexingMode":"consistent","automatic":true,"excludedPaths":[{"path":"/*"}]}}`))
	if err != nil {
		return err
	}
	if err = t.change(ctx, http.MethodPost, "dbs/"+t.database+"/colls", d); !rest.Refusal(err).Missing() {
		return err
	}
	_, err = t.client.Do(ctx, rest.Request{Method: http.MethodPost, Path: "dbs", Body: []byte(`{"id":` + quote(t.database) + "}")})
	return unlessRaced(err)
}

func (t *table) change(ctx context.Context, method, path string, d definition) error {
	body, err := d.mend(d.text)
	if err != nil {
		return err
	}
	header := http.Header{}
	if d.etag != "" {
		header.Set("If-Match", d.etag)
	}
	_, err = t.client.Do(ctx, rest.Request{Method: method, Path: path, Header: header, Body: body})
	return unlessRaced(err)
}

// unlessRaced drops the error of a change that another caller got to first.
func unlessRaced(err error) error {
	if status := rest.Refusal(err).Status; status == http.StatusConflict || status == http.StatusPreconditionFailed {
		return nil
	}
	return err
}

// recordKeys stores the names and kinds of the key fields, for which a container has no place.
func (t *table) recordKeys(ctx context.Context) error {
	_, err := t.container.Write(ctx, document.KeysID, rest.Operation{Kind: rest.Create, Body: document.Keys(t.schema.Keys)}, nil)
	switch refusal := rest.Refusal(err); {
	case errors.Is(err, driver.ErrOutcomeUnknown), refusal.Status == http.StatusNotFound:
		// Creating it again is harmless, and a new container may take a moment to be known everywhere.
		return driver.Transient(fmt.Errorf("record the table's keys: %s", err.Error()))
	case refusal.Status != http.StatusConflict:
		return err
	}
	differences, err := t.compareKeys(t.container.ReadLatest(ctx, document.KeysID, document.KeysID))
	if len(differences) > 0 {
		return errors.New(strings.Join(differences, "; "))
	}
	return err
}

// compareKeys takes the result of reading the record of the keys.
func (t *table) compareKeys(text []byte, readErr error) (differences []string, err error) {
	recorded, err := parseItem(text, readErr)
	if err != nil || recorded.Fields.Kind() == driver.Absent {
		return nil, err
	}
	describe := func(keys driver.Value, role string) string {
		if key := keys.Field(role); key.Kind() != driver.Absent {
			return fmt.Sprintf("%q (%s)", key.Field("field").Text(), key.Field("type").Text())
		}
		return "none"
	}
	for _, role := range []string{"partition", "sort"} {
		if have, want := describe(recorded.Fields, role), describe(document.DescribeKeys(t.schema.Keys), role); have != want {
			differences = append(differences, fmt.Sprintf("the %s key of container %q is %s, but the blueprint's is %s", role, t.schema.Name, have, want))
		}
	}
	return differences, nil
}

func (t *table) Verify(ctx context.Context) ([]string, error) {
	if t.err != nil {
		return nil, t.err
	}
	differences, err := t.verifyAccount(ctx)
	if err != nil {
		return nil, err
	}
	d, err := t.describe(ctx)
	switch {
	case rest.Refusal(err).Missing():
		return append(differences, fmt.Sprintf("container %q does not exist in database %q", t.schema.Name, t.database)), nil
	case err != nil:
		return nil, err
	case d.unfit != nil:
		return append(append(differences, d.unfit...), d.lacking...), nil
	case d.building:
		differences = append(differences, fmt.Sprintf("container %q is still building an index", t.schema.Name))
	}
	keys, err := t.compareKeys(t.container.ReadReplica(ctx, document.KeysID, document.KeysID))
	return append(append(differences, d.lacking...), keys...), err
}

func (t *table) verifyAccount(ctx context.Context) (differences []string, err error) {
	reply, err := t.client.Do(ctx, rest.Request{Method: http.MethodGet})
	if err != nil {
		return nil, err
	}
	var account struct {
		UserConsistencyPolicy        struct{ DefaultConsistencyLevel string }
		EnableMultipleWriteLocations bool
	}
	if err := json.Unmarshal(reply.Body, &account); err != nil {
		return nil, fmt.Errorf("read the account's settings: %w", err)
	}
	switch level := account.UserConsistencyPolicy.DefaultConsistencyLevel; {
	case level == "Strong", level == "BoundedStaleness", level == "Session" && t.sessionOK:
	case level == "Session":
		differences = append(differences, "the account's consistency is Session, so a read may miss another process's write: "+
			"make it Strong or Bounded Staleness, or accept that with consistency=session in the URL or Options.AcceptSessionConsistency")
	default:
		differences = append(differences, fmt.Sprintf("the account's consistency is %q, so a read may miss any earlier write: make it at least Session", level))
	}
	if account.EnableMultipleWriteLocations {
		differences = append(differences, "the account writes in several regions, where rival writes can both pass their guards and one be lost: use one write region")
	}
	return differences, nil
}
