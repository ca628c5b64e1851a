package sample

import (
	"fmt"

	"pablo/core/task"
)

const listCode = ` func List(db *sql.DB, page int) ([]Order, error) {
-	rows, err := db.Query(all)
+	const size = 50
+	rows, err := db.Query(paged, size, page*size)`

func thread(id, line int, by task.Account, body string) task.Thread {
	comment := task.Comment{ID: task.CommentID(fmt.Sprint("comment ", id)), Author: by, At: ago(3), Body: body}
	return task.Thread{ID: task.ThreadID(fmt.Sprint("thread ", id)), Path: "orders/list.go", Line: line, Code: listCode, Comments: []task.Comment{comment}}
}

// review has two threads by a person, the second with a suggestion, three by a bot, and one that is resolved.
func review() task.Discussion {
	reviewer, bot := task.Account{Login: "reviewer-a"}, task.Account{Login: "linter", Bot: true}
	talk := task.Discussion{Body: "Orders now come fifty at a time.", Threads: []task.Thread{
		thread(1, 58, reviewer, "An offset skips rows when an order arrives. Use a `cursor`?"),
		thread(2, 58, reviewer, "The request can be cancelled.\n\n```suggestion\n\trows, err := db.QueryContext(ctx, paged, size, page*size)\n```"),
		thread(3, 12, reviewer, "A typo."),
	}}
	talk.Threads[2].Resolved = true
	for i := range 3 {
		talk.Threads = append(talk.Threads, thread(4+i, 60+i, bot, "This number has no name.\n\n<details><summary>About this rule</summary>\n\nNames say why.\n</details>"))
	}
	return talk
}

// LongReview is the morning with so many threads by people.
func LongReview(count int) *World {
	w := Morning()
	people := w.Written.Threads[:2]
	w.Written.Threads = nil
	for i := range count {
		first := people[i%len(people)].Comments[0]
		w.Written.Threads = append(w.Written.Threads, thread(i, 10+i, first.Author, first.Body))
	}
	return w
}
