package cosmos

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/celerity-dsgen/dsgen/runtime/cosmos/internal/document"
	"github.com/celerity-dsgen/dsgen/runtime/driver"
	"github.com/celerity-dsgen/dsgen/runtime/driver/eval"
	"github.com/celerity-dsgen/dsgen/runtime/internal/growth"
)

const (
	maxPatchOperations = 10
	// maxDrift is how many seconds patches may delay an item's removal. ttl counts from the
	// last write, and a patch cannot compute it anew.
	maxDrift = 60 * 60
	// exactIntegers bounds those that doubles add without loss.
	exactIntegers = 1 << 53
)

// patch is a partial update being built.
type patch struct {
	operations, conditions []string
}

func (p *patch) add(op, path string, v driver.Value) {
	text := `{"op":"` + op + `","path":` + quote(path)
	if v.Kind() != driver.Absent {
		text += `,"value":` + literal(v)
	}
	p.operations = append(p.operations, text+"}")
}

func (p *patch) require(condition string) {
	if !slices.Contains(p.conditions, condition) {
		p.conditions = append(p.conditions, condition)
	}
}

// body returns the request, or nil if the store would refuse it as too long.
func (p *patch) body() []byte {
	if len(p.operations) > maxPatchOperations {
		return nil
	}
	text := `{"operations":[` + strings.Join(p.operations, ",") + "]"
	if len(p.conditions) > 0 {
		text += `,"condition":` + quote("FROM c WHERE "+strings.Join(p.conditions, " AND "))
	}
	return []byte(text + "}")
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// pointer returns a patch's path for a field, if the store takes it. It refuses a long name
// that looks like a number, and is not documented for an empty one or for quotes.
func pointer(path driver.Path) (string, bool) {
	const maxDigits = 18
	text := "/item"
	for _, name := range path {
		if name == "" || len(name) > maxDigits && isDigits(name[:maxDigits]) || strings.ContainsAny(name, `"'\`) {
			return "", false
		}
		text += "/" + pointerEscapes.Replace(name)
	}
	return text, true
}

// blindPatch returns a patch that needs no read first, or nil if there is none. Its condition
// lets it apply only where the result is the evaluator's, so a refusal says nothing yet.
func (t *table) blindPatch(w *driver.Write) []byte {
	if !translatable(w.Guard.If) {
		return nil
	}
	var p patch
	if w.Guard.If.Op != 0 {
		p.require(translate(w.Guard.If, literal))
	}
	if w.Kind == driver.PutItem {
		p.add("set", "/item", w.Item)
		t.addEnvelope(&p, w.Item, w.Stamp)
		return p.body()
	}
	if !t.addExpiry(&p, w.Updates) {
		return nil
	}
	if w.Kind == driver.CheckItem { // Only an earlier check can have noted the revision.
		p.require("CONTAINS(c.stamp, " + quote(document.KeptMark) + ")")
		p.add("incr", "/checks", driver.IntValue(1))
		return p.body()
	}
	p.add("set", "/stamp", driver.StringValue(w.Stamp))
	// A patch only adds to size, which is exact again after each write that read first. The first
	// release counted 3 bytes for a list's -1.5, which takes 5, so an item may be 5/3 of its size.
	if most := int64(growth.Max(w.Updates)); most > 0 {
		p.add("incr", "/size", driver.IntValue(most))
		p.require("c.size <= " + strconv.FormatInt((eval.MaxItemSize-most)*3/5, 10))
	}
	spare := maxPatchOperations - len(p.operations) - len(w.Updates)
	for _, u := range w.Updates {
		path, ok := pointer(u.Path)
		if !ok {
			return nil
		}
		if len(u.Path) > 1 {
			// Below an array, the store would take a name for an element's number.
			p.require("IS_OBJECT(" + field(u.Path[:len(u.Path)-1]...) + ")")
		}
		switch u.Kind {
		case driver.Set:
			p.add("set", path, u.Value)
		case driver.Increment:
			if !p.addIncrement(path, u) {
				return nil
			}
		case driver.Remove:
			// The store refuses to remove what is absent, so the field is set first where there is room.
			if spare--; spare >= 0 {
				p.add("set", path, driver.NullValue())
			}
			p.add("remove", path, driver.Value{})
		case driver.SetIfAbsent, driver.Append, driver.AddMembers, driver.DeleteMembers:
			fallthrough
		default:
			return nil
		}
	}
	return p.body()
}

// addIncrement adds an increment of an integer by an integer. Any other sum could be rounded.
func (p *patch) addIncrement(path string, u driver.Update) bool {
	by, err := strconv.ParseInt(u.Value.Text(), 10, 64)
	if err != nil || by < -exactIntegers || by > exactIntegers {
		return false
	}
	f, room := field(u.Path...), strconv.FormatInt(exactIntegers-max(by, -by), 10)
	p.require(either(not("IS_DEFINED("+f+")"), all(f+" >= -"+room, f+" <= "+room, f+" = FLOOR("+f+")")))
	p.add("incr", path, u.Value)
	return true
}

// addExpiry keeps ttl in step with the time-to-live field, and reports whether it can.
func (t *table) addExpiry(p *patch, updates []driver.Update) bool {
	name, now := t.schema.TimeToLive, time.Now()
	if name == "" {
		p.require("c.ttl = -1")
		return true
	}
	for _, u := range updates {
		if len(u.Path) == 1 && u.Path[0] == name {
			p.add("set", "/ttl", driver.IntValue(document.TTL(u.Value, now)))
			return u.Kind != driver.Increment
		}
	}
	f := field(name)
	never := either(not("IS_NUMBER("+f+")"), f+" <= 0", f+" > "+strconv.FormatInt(now.Unix()+document.MaxLife, 10))
	inStep := f + " - c.ttl >= " + strconv.FormatInt(now.Unix()-document.Grace-maxDrift, 10)
	p.require(either(all("c.ttl = -1", never), all("c.ttl > 0", inStep)))
	return true
}

// exactPatch returns the patch that turns a stored item into the updated one, or nil if there is none.
func (t *table) exactPatch(w *driver.Write, before, after driver.Value) []byte {
	var p patch
	for _, u := range w.Updates {
		path, ok := pointer(u.Path)
		switch v := after.At(u.Path); {
		case !ok:
			return nil
		case v.Kind() != driver.Absent:
			p.add("set", path, v)
		case before.At(u.Path).Kind() != driver.Absent:
			p.add("remove", path, v)
		}
	}
	t.addEnvelope(&p, after, w.Stamp)
	return p.body()
}

// keepingPatch returns the patch that holds an item for a check, and keeps its revision.
func (t *table) keepingPatch(found snapshot) []byte {
	var p patch
	t.addEnvelope(&p, found.item.Fields, found.document.KeepingStamp())
	p.add("incr", "/checks", driver.IntValue(1))
	return p.body()
}

// addEnvelope sets what a document says about its item.
func (t *table) addEnvelope(p *patch, item driver.Value, stamp string) {
	p.add("set", "/stamp", driver.StringValue(stamp))
	p.add("set", "/size", driver.IntValue(int64(eval.ItemSize(item))))
	p.add("set", "/ttl", driver.IntValue(t.ttl(item)))
}

func (t *table) ttl(item driver.Value) int64 {
	if t.schema.TimeToLive == "" {
		return document.Never
	}
	return document.TTL(item.Field(t.schema.TimeToLive), time.Now())
}
