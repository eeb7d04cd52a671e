package drivertest

import (
	"fmt"

	"github.com/celerity-dsgen/dsgen/runtime/datastore"
	"github.com/celerity-dsgen/dsgen/runtime/drivertest/internal/fixture"
)

var (
	task       = fixture.BoardTask{PK: partition, SK: "b", Title: "t", Owner: some("o")}
	task2      = fixture.BoardTask2{PK: partition, SK: "a", Level: some(1.0), Owner: some("o")}
	taskFields = fixture.BoardTaskFields
)

const (
	taskJSON    = `{"pk": "p", "sk": "b", "kind": "task", "title": "t", "owner": "o"}`
	task2JSON   = `{"pk": "p", "sk": "a", "kind": "task2", "level": 1, "owner": "o"}`
	unknownJSON = `{"pk": "p", "sk": "c", "kind": "epic", "title": 5, "owner": "o", "parts": [{"n": 1}]}`
)

// putBoard stores a task2, a task and an entity that the schema does not know, in that order.
func (e *env) putBoard() rawTable {
	e.Helper()
	table := e.provision("board")
	e.ok(errOf(e.db.Board.Task.PutItem(e.ctx, task)), errOf(e.db.Board.Task2.PutItem(e.ctx, task2)))
	e.plantIn(table, unknownJSON)
	return table
}

func typeName(it fixture.BoardItem) string { return fmt.Sprintf("%T", it) }

var entityCases = []testCase{
	{"Entities/ViewListsOnlyItsOwn", func(e *env) {
		table, board := e.putBoard(), e.db.Board
		e.wantStoredIn(table, taskJSON)
		e.wantStoredIn(table, task2JSON)
		tasks, tasks2 := []fixture.BoardTask{task}, []fixture.BoardTask2{task2}
		equal(e, "the tasks", pluck(records(e, board.Task.Query(partition).PageSize(1)), whole), tasks)
		equal(e, "the tasks by a scan", pluck(records(e, board.Task.Scan()), whole), tasks)
		equal(e, "the other tasks", pluck(records(e, board.Task2.Query(partition).Descending()), whole), tasks2)
		either := datastore.Or(taskFields.Title.Exists(), taskFields.Owner.Eq("o"))
		equal(e, "the filtered tasks", pluck(records(e, board.Task.Query(partition).Filter(either)), whole), tasks)
		eventually(e, func() []fixture.BoardTask { return pluck(records(e, board.Task.QueryByOwner("o")), whole) }, tasks)
		eventually(e, func() []fixture.BoardTask2 { return pluck(records(e, board.Task2.QueryByLevel("o").Ge(1)), whole) }, tasks2)
		found, _, err := board.Task.BatchGetItems(e.ctx, []fixture.BoardKey{task.Key(), task2.Key(), {PK: partition, SK: "c"}})
		e.ok(err)
		equal(e, "the tasks of a batch", pluck(found, whole), tasks)
	}},
	{"Entities/AnotherEntityIsNotFound", func(e *env) {
		table, tasks, k := e.putBoard(), e.db.Board.Task, task2.Key()
		e.wantErr(errOf3(tasks.GetItem(e.ctx, k)), datastore.ErrNotFound)
		e.wantErr(errOf(tasks.UpdateItem(e.ctx, k, taskFields.Points.Increment(1))), datastore.ErrNotFound)
		e.wantErr(errOf(tasks.UpdateItem(e.ctx, k, taskFields.Points.Increment(1), datastore.If(taskFields.Owner.Eq("o")))), datastore.ErrConditionFailed)
		e.wantErr(errOf3(tasks.ModifyItem(e.ctx, k, func(*fixture.BoardTask) error { return nil })), datastore.ErrNotFound)
		e.wantStoredIn(table, task2JSON)
	}},
	{"Entities/AnotherEntityIsNotOverwritten", func(e *env) {
		table, tasks := e.putBoard(), e.db.Board.Task
		const withoutKind = `{"pk": "p", "sk": "d"}`
		e.plantIn(table, withoutKind)
		for sk, stored := range map[string]string{"a": task2JSON, "c": unknownJSON, "d": withoutKind} {
			over := fixture.BoardTask{PK: partition, SK: sk}
			e.wantErr(errOf(tasks.PutItem(e.ctx, over)), datastore.ErrConditionFailed)
			e.wantErr(errOf(tasks.PutItem(e.ctx, over, datastore.IfExists)), datastore.ErrConditionFailed)
			e.wantErr(tasks.DeleteItem(e.ctx, over.Key()), datastore.ErrConditionFailed)
			e.wantErr(errOf3(tasks.UpsertItem(e.ctx, over.Key(), func(*fixture.BoardTask, bool) error { return nil })), datastore.ErrConditionFailed)
			e.wantStoredIn(table, stored)
		}
		e.ok(errOf(tasks.PutItem(e.ctx, task)), tasks.DeleteItem(e.ctx, task.Key()), tasks.DeleteItem(e.ctx, task.Key()))
		e.ok(errOf3(tasks.UpsertItem(e.ctx, task.Key(), func(*fixture.BoardTask, bool) error { return nil })))
		e.wantStoredIn(table, `{"pk": "p", "sk": "b", "kind": "task", "title": "untitled"}`)
	}},
	{"Entities/UnionReadsEachAsItsType", func(e *env) {
		e.putBoard()
		board := e.db.Board
		want := []string{"fixture.BoardTask2", "fixture.BoardTask", "fixture.BoardUnknown"}
		all := records(e, board.Query(partition).PageSize(2))
		equal(e, "the types", pluck(all, typeName), want)
		equal(e, "the items", pluck(all[:2], whole), []fixture.BoardItem{task2, task})
		equal(e, "the projected types", pluck(records(e, board.Query(partition).Project(fixture.BoardFields.Owner)), typeName), want)
		equal(e, "the filtered types", pluck(records(e, board.Scan().Filter(fixture.BoardFields.Kind.Eq("task"))), typeName), want[1:2])

		narrowed, ok := board.Task.From(all[1])
		_, wrong := board.Task.From(all[0])
		equal(e, "whether From took a task, and another entity", [2]bool{ok, wrong}, [2]bool{true, false})
		e.ok(errOf(board.Task.PutItem(e.ctx, narrowed.Item, datastore.IfUnchanged(narrowed.Revision))))
	}},
	{"Entities/UnionTakesValuesAndPointers", func(e *env) {
		table, board := e.provision("board"), e.db.Board
		e.ok(errOf(board.PutItem(e.ctx, fixture.BoardTask2{PK: task.PK, SK: task.SK})), errOf(board.PutItem(e.ctx, &task)))
		e.ok(errOf(board.BatchWriteItems(e.ctx, fixture.BoardBatch{Puts: []fixture.BoardItem{task2}})))
		e.wantStoredIn(table, taskJSON)
		e.wantStoredIn(table, task2JSON)
		got, _, err := board.GetItem(e.ctx, task.Key())
		e.ok(err)
		equal[fixture.BoardItem](e, "the item", got, task)

		type embedding struct{ fixture.BoardTask }
		for _, other := range []fixture.BoardItem{nil, (*fixture.BoardTask)(nil), embedding{task}} {
			e.wantErr(errOf(board.PutItem(e.ctx, other)), datastore.ErrInvalidArgument)
		}
	}},
	{"Entities/UnknownEntityWritesBackUnchanged", func(e *env) {
		table := e.provision("board")
		for _, stored := range []string{unknownJSON, `{"pk": "p", "sk": "c", "title": "t"}`, `{"pk": "p", "sk": "c", "kind": ""}`} {
			e.plantIn(table, stored)
			it, rev, err := e.db.Board.GetItem(e.ctx, fixture.BoardKey{PK: partition, SK: "c"})
			e.ok(err)
			equal(e, "the type", typeName(it), "fixture.BoardUnknown")
			e.ok(errOf(e.db.Board.PutItem(e.ctx, it, datastore.IfUnchanged(rev))))
			e.wantStoredIn(table, stored)
		}
	}},
	{"Entities/ViewsMixInAnAtomicWrite", func(e *env) {
		e.needAtomicWrites()
		table, board := e.putBoard(), e.db.Board
		score := board.Task.UpdateOp(task.Key(), taskFields.Points.Increment(2))
		over := fixture.BoardTask{PK: partition, SK: task2.SK}
		e.wantOp(board.AtomicWrite(e.ctx, partition, score, board.Task.PutOp(over)), 1, datastore.ErrConditionFailed)
		e.wantOp(board.AtomicWrite(e.ctx, partition, score, board.Task.DeleteOp(over.Key())), 1, datastore.ErrConditionFailed)
		e.wantOp(board.AtomicWrite(e.ctx, partition, score, board.Task.UpdateOp(over.Key(), taskFields.Points.Remove())), 1, datastore.ErrNotFound)

		e.ok(board.Task2.AtomicWrite(e.ctx, partition, score, board.Task2.DeleteOp(task2.Key()),
			board.Task2.PutOp(fixture.BoardTask2{PK: partition, SK: "d"}), board.DeleteOp(fixture.BoardKey{PK: partition, SK: "c"})))
		e.wantStoredIn(table, `{"pk": "p", "sk": "b", "kind": "task", "title": "t", "owner": "o", "points": 2}`)
		equal(e, "the types", pluck(records(e, board.Query(partition)), typeName), []string{"fixture.BoardTask", "fixture.BoardTask2"})
	}},
}
