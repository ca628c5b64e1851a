package gitea

import (
	"context"
	"fmt"
	"strings"

	"pablo/core/task"
)

const (
	// usualPage is the most items that a server gives at once, unless its owner has changed that.
	usualPage = 50
	mostPages = 200
)

func page(path string, number int) request {
	joint := "?"
	if strings.Contains(path, "?") {
		joint = "&"
	}
	return request{path: fmt.Sprintf("%s%slimit=%d&page=%d", path, joint, usualPage, number)}
}

// pageSize is how many items the host puts on a page.
func (c client) pageSize(ctx context.Context, host task.Host) (int, error) {
	settings, err := remembered[struct {
		Most int `json:"max_response_items"`
	}](ctx, c, host, "settings/api")
	return max(1, min(usualPage, settings.Most)), err
}

// all reads every page of a list.
func all[T any](ctx context.Context, c client, repo task.Repo, path string) ([]T, error) {
	return pages(ctx, c, repo.Host, under(repo, path), func(items []T) []T { return items })
}

// pages goes by the total, since a page may be short of the items that the user may not see.
func pages[Page, T any](ctx context.Context, c client, host task.Host, path string, itemsOf func(Page) []T) (items []T, _ error) {
	for number := 1; number <= mostPages; number++ {
		r, err := ask[Page](ctx, c, host, page(path, number))
		if err != nil {
			return nil, err
		}
		items = append(items, itemsOf(r.value)...)
		if len(items) >= r.total {
			return items, nil
		}
		if size, err := c.pageSize(ctx, host); err != nil || number*size >= r.total {
			return items, err
		}
	}
	return nil, tooLong(host, path)
}

func tooLong(host task.Host, path string) error {
	return fmt.Errorf("%s lists more than %d pages at %s, which is more than pablo reads", host, mostPages, path)
}
