package plugin

// FileChanges is a task's plan for many files. The task adds to List before it returns. The
// plan is carried out when the step, or the transaction around it, succeeds; if the process
// dies halfway, the resumed run does the rest.
type FileChanges struct {
	// Scratch is a hidden folder for the files that the plan will rename into place. The task
	// makes it if it needs it, and syncs and closes what it writes there. The runtime removes it.
	Scratch string
	List    []FileChange
}

// FileChange renames From to To, within one disk. With only To, it makes a folder. With only
// From, it removes a file that has not changed since the step, or a folder that is empty.
// Removals come last.
type FileChange struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// Overwrite lets a rename replace a file.
	Overwrite bool `json:"overwrite,omitempty"`
}
