package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"pablo/adapters/forge/forgekit"
	"pablo/core/task"
)

// How many questions go in the first request. GitHub's ten seconds bind long before its node limit does.
const (
	lightChunk = 100
	pullChunk  = 17
	wordyChunk = 10
)

// batch asks about each of the things and gives one result for each. Its error is the host's,
// and only when nothing was answered: otherwise the things that went unanswered carry it.
func batch[K, V any](ctx context.Context, c client, host task.Host, chunk int, things []K, inquire func(K, *V) *inquiry) ([]task.Result[V], error) {
	values := make([]V, len(things))
	inquiries := make([]*inquiry, len(things))
	for i, thing := range things {
		inquiries[i] = inquire(thing, &values[i])
	}
	if err := c.settle(ctx, host, chunk, inquiries...); err != nil {
		return nil, err
	}
	results := make([]task.Result[V], len(things))
	for i, in := range inquiries {
		results[i].Err = in.err
		if in.err == nil {
			results[i].Value = values[i]
		}
	}
	return results, nil
}

// one settles a single inquiry. A lone question is never sent twice, so it may be a mutation.
func (c client) one(ctx context.Context, host task.Host, in *inquiry) error {
	if err := c.settle(ctx, host, wordyChunk, in); err != nil {
		return err
	}
	return in.err
}

// lookUpOne asks one question and returns its answer.
func lookUpOne[R any](ctx context.Context, c client, host task.Host, subject string, op operation, vars variables) (R, error) {
	var reply R
	in := &inquiry{subject: subject}
	ask(in, op, vars, store(&reply))
	err := c.one(ctx, host, in)
	return reply, err
}

// settle sends questions in serial chunks until each inquiry is answered or has failed.
func (c client) settle(ctx context.Context, host task.Host, chunk int, inquiries ...*inquiry) error {
	speed := chunkSizer{first: chunk, size: chunk}
	for _, in := range inquiries {
		in.get = func(path string, into any) error { return c.getJSON(ctx, host, path, into) }
	}
	var last error
	for queue := refill(nil, inquiries); len(queue) > 0; queue = refill(queue, inquiries) {
		sent := queue[:min(speed.next(), len(queue))]
		began := time.Now()
		last = c.send(ctx, host, sent)
		switch why := causeOf(last); {
		case ctx.Err() != nil && last != nil:
			return context.Cause(ctx)
		case last == nil:
			speed.answered(len(sent), time.Since(began))
			queue = queue[len(sent):]
		case why != tooHeavy && why != silent, !speed.timedOut(len(sent), why):
			abandon(queue, last)
		case len(sent) == 1:
			abandon(sent, last)
		}
	}
	if slices.ContainsFunc(inquiries, func(in *inquiry) bool { return !in.lost }) {
		return nil
	}
	return last
}

// refill adds the new questions, takes the next step of inquiries that have none open, and drops the
// questions of those that have failed.
func refill(queue []question, inquiries []*inquiry) []question {
	waiting := map[*inquiry]bool{}
	for _, q := range queue {
		waiting[q.about] = true
	}
	for _, in := range inquiries {
		for in.err == nil && !waiting[in] && len(in.unasked) == 0 && len(in.next) > 0 {
			step := in.next[0]
			in.next = in.next[1:]
			step()
		}
		queue, in.unasked = append(queue, in.unasked...), nil
	}
	return slices.DeleteFunc(queue, func(q question) bool { return q.about.err != nil })
}

func abandon(questions []question, err error) {
	for _, q := range questions {
		q.about.err, q.about.lost = err, true
	}
}

// chunkSizer sizes chunks. It doubles them while answers come quickly, halves them on a timeout, and tells a heavy
// query from a host that is down.
type chunkSizer struct {
	first, size int
	// strained is set by any timeout, after which chunks no longer grow.
	strained bool
	// timeouts counts those in a row that a chunk's size does not explain.
	timeouts int
}

// next is one question after such a timeout, to learn cheaply whether the host answers at all.
func (p *chunkSizer) next() int {
	if p.timeouts > 0 {
		return 1
	}
	return p.size
}

func (p *chunkSizer) answered(sent int, took time.Duration) {
	const quick = 2 * time.Second // twice this is still far from GitHub's limit
	p.timeouts = 0
	if took < quick && !p.strained {
		p.size = max(p.size, min(2*sent, lightChunk))
	}
}

// timedOut reports whether the host is worth another request.
func (p *chunkSizer) timedOut(sent int, why cause) bool {
	const mostStrikes = 2
	if sent == 1 || why == silent {
		p.timeouts++
	}
	p.size, p.strained = sent/2, true
	if sent == 1 {
		p.size = p.first // the heavy one is found, and the others need not suffer for it
	}
	return p.timeouts < mostStrikes
}

// send makes one request, and hands each question its answer or fails its inquiry. It returns an
// error, having handed out nothing, if the request failed as a whole.
func (c client) send(ctx context.Context, host task.Host, questions []question) error {
	document := compose(questions)
	document.Query = c.optional.Fit(host, document.Query)
	req := request{host: host, method: "POST", path: forgekit.GraphQLPath, body: document}
	if host != publicHost { // an older server has mergeStateStatus only as a preview, which gh's own commands ask for too
		req.flags = []string{"--header", "Accept: application/vnd.github.merge-info-preview+json"}
	}
	res, err := c.call(ctx, req)
	if causeOf(err) == missing {
		return noAPI(host)
	}
	if err != nil {
		return err
	}
	var reply struct {
		Data    map[string]json.RawMessage
		Errors  []problem
		Message string
	}
	if json.Unmarshal(res.Body.Bytes(), &reply) != nil {
		return cli.Garbled(host, res.Body.String())
	}
	if reply.Message != "" {
		reply.Errors = append(reply.Errors, problem{Message: reply.Message})
	}
	if i := slices.IndexFunc(reply.Errors, problem.rateLimited); i >= 0 {
		return rateLimit(host, res, reply.Errors[i].Message)
	}
	for _, p := range reply.Errors {
		c.optional.Learn(host, p.Message)
	}
	if len(reply.Data) == 0 && c.optional.Fit(host, document.Query) != document.Query {
		return c.send(ctx, host, questions)
	}
	problems := map[string][]problem{}
	for _, p := range reply.Errors {
		_, placed := reply.Data[p.alias()]
		if err := p.failure(host); !placed || causeOf(err) == tooHeavy {
			return err
		}
		problems[p.alias()] = append(problems[p.alias()], p)
	}
	if len(reply.Data) == 0 {
		return cli.Garbled(host, res.Body.String())
	}
	for i, q := range questions {
		q.about.scopes = res.Header["x-oauth-scopes"]
		if err := q.answer(host, reply.Data[alias(i)], problems[alias(i)]); err != nil && q.about.err == nil {
			q.about.err = fmt.Errorf("%s: %w", q.about.subject, err)
		}
	}
	return nil
}

// answer leaves it to the question's type whether it can do without a detail that is withheld.
func (q question) answer(host task.Host, raw json.RawMessage, problems []problem) error {
	var refusal error
	for _, p := range problems {
		switch {
		case p.withholdsDetail():
			q.about.withheld, refusal = append(q.about.withheld, p), cmp.Or(refusal, p.failure(host))
		case q.about.tolerates == nil || !q.about.tolerates(p):
			return p.failure(host)
		}
	}
	if raw == nil {
		return incomplete("all data")
	}
	if err := q.take(raw); err != nil {
		return cmp.Or(refusal, err)
	}
	return nil
}
