package contract

// Lacks is what a forge does not have. The world of one that lacks anything has a method Lacks that says so.
type Lacks struct {
	// ReposWithoutDrafts is lacking where every repository has drafts.
	ReposWithoutDrafts bool
	// AutoMergeSetting is lacking where auto-merge cannot be switched off.
	AutoMergeSetting bool
	// VerdictsOnOldCommits are lacking where a verdict is always on the head.
	VerdictsOnOldCommits bool
}

func lacksOf(world any) Lacks {
	if declares, does := world.(interface{ Lacks() Lacks }); does {
		return declares.Lacks()
	}
	return Lacks{}
}
