package catalog

import (
	"slices"

	"pablo/core/forge"
	"pablo/core/task"
)

// Sites are the logins of all forges that list them.
func (c Catalog) Sites() (sites []forge.Site) {
	for _, f := range c.Forges {
		if f.Sites != nil {
			sites = append(sites, f.Sites()...)
		}
	}
	return sites
}

// ForgeAt is the forge whose public host this is, or else whose CLI is logged in to it, or else that it looks like.
// Any other is the first forge's.
func (c Catalog) ForgeAt(host task.Host) task.Forge {
	for _, sign := range []func(Forge) bool{
		func(f Forge) bool { return host == "" || f.PublicHost.Is(host) },
		func(f Forge) bool {
			return f.Sites != nil && slices.ContainsFunc(f.Sites(), func(s forge.Site) bool { return s.Host.Is(host) })
		},
		func(f Forge) bool { return f.Likely != nil && f.Likely(host) },
	} {
		if i := slices.IndexFunc(c.Forges, sign); i >= 0 {
			return c.Forges[i].Name
		}
	}
	return c.Forges[0].Name
}
