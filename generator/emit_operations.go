package generator

import (
	"slices"
	"strings"

	"github.com/dave/jennifer/jen"
)

// operation is a method of a repository. It hands its arguments to the function of the same
// name in package typed.
type operation struct {
	name, comment string
	parameters    []parameter
	results
}

// results are those of an operation. If the first is an item, the function takes a pointer to it, and sets the rest.
type results struct {
	declared []jen.Code
	rest     []jen.Code
}

// parameter has a name that ends in "..." if it is variadic.
type parameter struct {
	name string
	typ  jen.Code
}

// operationsOf returns the methods of a repository, other than its queries.
func operationsOf(s *store, r *repository) []operation {
	item, key, failure := jen.Id(r.item.name), jen.Id(r.key.name), jen.Error()
	ofItem := func(name string) *jen.Statement { return fromDatastore(name).Index(item) }
	revision, op := ofItem("Revision"), fromDatastore("Op").Index(jen.Id(s.key.name))
	var (
		ctx           = parameter{"ctx", jen.Qual("context", "Context")}
		keyParameter  = parameter{"key", key}
		itemParameter = parameter{"item", item}
		preconditions = parameter{"preconditions...", ofItem("Precondition")}
		args          = parameter{"args...", ofItem("UpdateArg")}
		partition     = parameter{"partition", s.partition().typ.code()}
		ops           = parameter{"ops...", op}
	)
	takes := func(parameters ...parameter) []parameter { return parameters }
	gives := func(declared ...jen.Code) results { return results{declared: declared} }
	theItem, theRevision, theError := jen.Id("item").Add(item), jen.Id("revision").Add(revision), jen.Id("err").Error()
	record := results{[]jen.Code{theItem, theRevision, theError}, []jen.Code{jen.Id("revision"), jen.Err()}}

	operations := []operation{
		{"GetItem", "returns an item and its revision, or [datastore.ErrNotFound]. It sees every write that finished before it.",
			takes(ctx, keyParameter), record},
		{"PutItem", "creates an item or replaces it whole, and returns its new revision.",
			takes(ctx, itemParameter, preconditions), gives(revision, failure)},
		{"UpdateItem", "applies 1 to 10 updates of distinct fields, and returns the item's new revision. It never creates an item: " +
			"a missing one is [datastore.ErrNotFound], or [datastore.ErrConditionFailed] if the arguments include a precondition.",
			takes(ctx, keyParameter, args), gives(revision, failure)},
		{"DeleteItem", "removes an item. Without a precondition, it succeeds if there is none.",
			takes(ctx, keyParameter, preconditions), gives(failure)},
		{"UpdateAndGet", "is like UpdateItem, and returns the item as this very write left it.",
			takes(ctx, keyParameter, args), record},
		{"UpdateOrCreate", "updates the item at initial's key, or if there is none stores initial with the updates applied. " +
			"It returns the item as this very write left it.",
			takes(ctx, parameter{"initial", item}, parameter{"updates...", ofItem("Update")}), record},
		{"DeleteAndGet", "removes an item and returns it, or [datastore.ErrNotFound]. Of rivals, one gets it.",
			takes(ctx, keyParameter, preconditions), results{[]jen.Code{theItem, theError}, []jen.Code{jen.Err()}}},
		{"ModifyItem", "reads an item, lets change alter it, and puts it back if nobody wrote it meanwhile. If somebody did, it starts again, " +
			"so change may run several times and should do nothing else. An error from change is returned as it is, and nothing is written.",
			takes(ctx, keyParameter, parameter{"change", jen.Func().Params(jen.Op("*").Add(item)).Error()}), record},
	}
	if r.unknown == nil {
		change := jen.Func().Params(jen.Id("item").Op("*").Add(item), jen.Id("exists").Bool()).Error()
		operations = append(operations, operation{"UpsertItem", "is like ModifyItem, but where there is no item it starts from the key and the schema's defaults.",
			takes(ctx, keyParameter, parameter{"change", change}), record})
	}
	return append(operations, []operation{
		{"BatchGetItems", "reads any number of keys, and returns the items that exist, in any order. " +
			"The keys that it did not get to come back too, with [datastore.ErrUnprocessed].",
			takes(ctx, parameter{"keys", jen.Index().Add(key)}),
			gives(jen.Id("records").Index().Add(ofItem("Record")), jen.Id("unprocessed").Index().Add(key), jen.Id("err").Error())},
		{"BatchWriteItems", "applies any number of puts and deletes, in any order and not atomically. " +
			"It returns those not known to have succeeded, with [datastore.ErrUnprocessed].",
			takes(ctx, parameter{"batch", jen.Id(r.batch)}), gives(jen.Id("unprocessed").Id(r.batch), jen.Id("err").Error())},
		{"AtomicWrite", "applies all of up to 100 operations or none. Each is on its own key in the given partition. " +
			"A refusal wraps a [*datastore.OpError] that names the operation.",
			takes(ctx, partition, ops), gives(failure)},
		{"AtomicWriteOnce", "is like AtomicWrite with up to 99 operations, but applies them at most once for a key within the partition. " +
			"So it is safe to call again after any error, for 10 minutes on DynamoDB and 24 hours elsewhere.",
			takes(ctx, parameter{"key", fromDatastore("IdempotencyKey")}, partition, ops), gives(failure)},
		{"PutOp", "returns a PutItem as an operation of an atomic write.", takes(itemParameter, preconditions), gives(op)},
		{"UpdateOp", "returns an UpdateItem as an operation of an atomic write.", takes(keyParameter, args), gives(op)},
		{"DeleteOp", "returns a DeleteItem as an operation of an atomic write.", takes(keyParameter, preconditions), gives(op)},
		{"CheckOp", "returns an operation of an atomic write that only asserts its preconditions, of which it needs one.",
			takes(keyParameter, preconditions), gives(op)},
		{"GetOp", "returns a GetItem for transact.Read, which sets into to the record, or to absent if there is no item.",
			takes(keyParameter, parameter{"into", jen.Op("*").Add(fromDatastore("Opt")).Index(ofItem("Record"))}), gives(fromDatastore("GetOp"))},
		{"Scan", "reads the whole table, in no particular order.", nil, gives(ofItem("Scan"))},
	}...)
}

func emitOperations(f *jen.File, s *store, r *repository) {
	for _, o := range operationsOf(s, r) {
		var parameters []jen.Code
		arguments := []jen.Code{jen.Op("&").Id("r").Dot(r.operations)}
		for _, p := range o.parameters {
			name, variadic := strings.CutSuffix(p.name, "...")
			declared, passed := jen.Id(name), jen.Id(name)
			if variadic {
				declared.Op("...")
				passed.Op("...")
			}
			parameters, arguments = append(parameters, declared.Add(p.typ)), append(arguments, passed)
			if name == "ctx" {
				arguments[0], arguments[1] = arguments[1], arguments[0]
				if o.rest != nil {
					arguments = append(arguments, jen.Op("&").Id("item"))
				}
			}
		}
		function := fromTyped(o.name)
		if o.name == "GetOp" {
			arguments = append(arguments, jen.Parens(o.parameters[1].typ).Dot("Ensure"))
		} else if strings.HasSuffix(o.name, "Op") {
			function.Index(jen.Id(s.key.name))
		}
		call := function.Call(arguments...)
		body := []jen.Code{jen.Return(call)}
		if o.rest != nil {
			body = []jen.Code{jen.List(o.rest...).Op("=").Add(call), jen.Return(append([]jen.Code{jen.Id("item")}, o.rest...)...)}
		}
		method := o.name
		// An entity's view keeps a name that it had before the method did.
		for r.unknown != nil && slices.ContainsFunc(s.entities, func(view *repository) bool { return view.view == method }) {
			method += "_"
		}
		comment := doc(method + " " + o.comment)
		if o.rest != nil { // Inlined in another package, the method's item would move to the heap.
			comment.Comment("//").Line().Comment("//go:noinline").Line()
		}
		declare(f, comment.Func().Params(jen.Id("r").Op("*").Id(r.name)).Id(method).Params(parameters...).Params(o.declared...).Block(body...))
	}
}
