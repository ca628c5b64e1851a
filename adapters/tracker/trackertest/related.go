package trackertest

import "pablo/core/task"

// Block records that one issue blocks another.
func (s *Server) Block(blocker, blocked task.IssueRef) {
	defer s.lock()()
	issue := s.state.Find(string(blocker.Key))
	issue.Blocks = append(issue.Blocks, s.state.Find(string(blocked.Key)))
}

// SetPages replaces the wiki's texts, which are given by id.
func (s *Server) SetPages(pages map[string]string) {
	defer s.lock()()
	s.state.Pages = pages
}
