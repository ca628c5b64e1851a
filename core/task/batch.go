package task

// Only unwraps the answer to a batch of one.
func Only[T any](results []Result[T], err error) (T, error) {
	if err != nil {
		var none T
		return none, err
	}
	return results[0].Value, results[0].Err
}

// Result is one answer of a batch. One item's failure leaves the others whole.
type Result[T any] struct {
	Value T
	Err   error
}
