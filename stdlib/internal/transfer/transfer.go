// Package transfer is the connection kinds `sftp` and `ftp`, and the tasks that take either.
// Each task logs in for itself, so steps never wait for each other and a retry starts clean.
package transfer

import "pkgflow/runtime/plugin"

// Extensions returns the kinds.
func Extensions() []plugin.Extension {
	return []plugin.Extension{
		sftpConnection, ftpConnection, downloadTask, uploadTask, listTask, deleteTask, renameTask, makeFolderTask, removeFolderTask,
	}
}

// The values of event.code.
const (
	codeConnect = "transfer-connect"
	codeHostKey = "transfer-host-key"
	codeMissing = "transfer-missing"
	codeExists  = "transfer-exists"
	codeName    = "transfer-name"
	codeFailed  = "transfer-failed"
)

const providesTransfer = "file transfer"
