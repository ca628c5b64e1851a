package harnesstest

import (
	"encoding/json"
	"fmt"
	"io"
)

// dialect streams the numbered reply in one provider's way.
type dialect func(w io.Writer, number int, reply Reply)

func chatCompletion(w io.Writer, number int, reply Reply) {
	chunk := func(delta, finish, usage string) {
		fmt.Fprintf(w, `data: {"id":"reply-%d","choices":[{"index":0,"delta":%s,"finish_reason":%s}],"usage":%s}`+"\n\n", number, delta, finish, usage)
	}
	finish := `"stop"`
	chunk(fmt.Sprintf(`{"role":"assistant","content":%s}`, encode(reply.Text)), "null", "null")
	for i, call := range reply.Calls {
		finish = `"tool_calls"`
		chunk(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"call-%d-%d","type":"function","function":{"name":%q,"arguments":%s}}]}`,
			i, number, i, call.Tool, encode(encode(call.Arguments))), "null", "null")
	}
	chunk("{}", finish, fmt.Sprintf(`{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, InputTokens, OutputTokens, InputTokens+OutputTokens))
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func response(w io.Writer, number int, reply Reply) {
	send(w, "response.created", `"response":{"id":"resp_%d"}`, number)
	if reply.Text != "" {
		send(w, "response.output_item.done", `"item":{"type":"message","id":"msg_%d","role":"assistant","content":[{"type":"output_text","text":%s}]}`,
			number, encode(reply.Text))
	}
	for i, call := range reply.Calls {
		send(w, "response.output_item.done", `"item":{"type":"function_call","call_id":"call_%d_%d","name":%q,"arguments":%s}`,
			number, i, call.Tool, encode(encode(call.Arguments)))
	}
	send(w, "response.completed", `"response":{"id":"resp_%d","usage":{"input_tokens":%d,"output_tokens":%d,"total_tokens":%d}}`,
		number, InputTokens, OutputTokens, InputTokens+OutputTokens)
}

func message(w io.Writer, number int, reply Reply) {
	send(w, "message_start", `"message":{"id":"msg_%d","type":"message","role":"assistant","model":"claude-sonnet-4-5","content":[],"usage":{"input_tokens":%d,"output_tokens":1}}`,
		number, InputTokens)
	index, reason := 0, "end_turn"
	block := func(start, delta string) {
		send(w, "content_block_start", `"index":%d,"content_block":%s`, index, start)
		send(w, "content_block_delta", `"index":%d,"delta":%s`, index, delta)
		send(w, "content_block_stop", `"index":%d`, index)
		index++
	}
	if reply.Text != "" {
		block(`{"type":"text","text":""}`, fmt.Sprintf(`{"type":"text_delta","text":%s}`, encode(reply.Text)))
	}
	for i, call := range reply.Calls {
		reason = "tool_use"
		block(fmt.Sprintf(`{"type":"tool_use","id":"toolu_%d_%d","name":%q,"input":{}}`, number, i, call.Tool),
			fmt.Sprintf(`{"type":"input_json_delta","partial_json":%s}`, encode(encode(call.Arguments))))
	}
	send(w, "message_delta", `"delta":{"stop_reason":%q},"usage":{"output_tokens":%d}`, reason, OutputTokens)
	send(w, "message_stop", `"index":%d`, index)
}

// send writes a server-sent event whose data repeats its kind.
func send(w io.Writer, kind, fields string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q,%s}\n\n", kind, kind, fmt.Sprintf(fields, args...))
}

func encode[T string | map[string]string](value T) string {
	encoded, _ := json.Marshal(value) // strings always encode
	return string(encoded)
}
