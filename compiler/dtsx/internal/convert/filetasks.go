package convert

import (
	"cmp"
	"strconv"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
	"pkgflow/compiler/types"
)

// pathOf reads a path that a task has in a variable or in a file's connection.
func (s *site) pathOf(data *model.Node, role string) expression.Value {
	reference := data.Get("Task" + role + "Path")
	if data.Is("TaskIs"+role+"Variable", false) {
		return s.variableText(reference)
	}
	return s.path(s.findConnection(reference))
}

func (s *site) fileTask(b *block, data *model.Node) string {
	operation := cmp.Or(data.Get("TaskOperationType"), "CopyFile")
	b.set("path", s.pathOf(data, "Source").Text)
	moves := map[string][2]string{
		"CopyFile": {"copy", "to_folder"}, "MoveFile": {"move", "to_folder"}, "RenameFile": {"move", "to"},
		"CopyDirectory": {"copy", "to"}, "MoveDirectory": {"move", "to"},
	}
	switch operation {
	case "DeleteFile", "DeleteDirectory", "DeleteDirectoryContent":
		b.setIf(operation == "DeleteDirectoryContent", "contents_only", "true")
		return "delete"
	case "CreateDirectory":
		return "make_folder"
	case "SetAttributes":
		attributes := cmp.Or(data.Get("TaskFileAttributes"), "Normal")
		if attributes != "Normal" && attributes != "ReadOnly" {
			s.failf("of a file's attributes, only ReadOnly has a counterpart")
		}
		b.set("read_only", strconv.FormatBool(attributes == "ReadOnly"))
		return "attributes"
	case "CopyFile": // it takes a folder, or the copy's own path
		to := s.pathOf(data, "Destination")
		b.add(`to = extension(%s) == "" ? joinPath(%[1]s, baseName(%s)) : path(%[1]s)`, to.Text, s.pathOf(data, "Source").Text)
		s.Differs("Its destination is taken for a folder if it has no extension.")
	case "MoveFile", "RenameFile", "CopyDirectory", "MoveDirectory":
		b.set(moves[operation][1], s.pathOf(data, "Destination").Text)
	default:
		s.failf("the operation %s is unknown", operation)
	}
	s.flag(b, "overwrite", "OverwriteDestinationFile", data.Is("TaskOverwriteDestFile", false))
	return moves[operation][0]
}

func (s *site) ftpTask(b *block, data *model.Node) string {
	operation := cmp.Or(data.Get("TaskOperationType"), "Send")
	if kind := map[string]string{"DeleteLocal": "delete", "RemoveDirLocal": "delete", "MakeDirLocal": "make_folder"}[operation]; kind != "" {
		b.set("path", s.pathOf(data, "Local").Text)
		return kind
	}
	b.set("connection", s.use(s.findConnection(data.Get("ConnectionName")), "ftp"))
	remote := s.text("RemotePath", data.Get("TaskRemotePath"))
	if data.Is("TaskIsRemoteVariable", false) {
		remote = s.variableText(data.Get("TaskRemotePath"))
	}
	setRemote := func() {
		text, _ := remote.Literal()
		if folder, name := text[:strings.LastIndex(text, "/")+1], text[strings.LastIndex(text, "/")+1:]; strings.ContainsAny(name, "*?") {
			b.set("path", quote(cmp.Or(folder, ".")))
			b.set("pattern", quote(name))
		} else {
			b.set("path", remote.Text)
		}
	}
	kind := map[string]string{"Send": "upload", "Receive": "download", "DeleteRemote": "remote_delete", "MakeDirRemote": "remote_make_folder", "RemoveDirRemote": "remote_remove_folder"}[operation]
	switch kind {
	case "":
		s.failf("the operation %s is unknown", operation)
	case "upload":
		b.set("path", s.pathOf(data, "Local").Text)
		b.set("to_folder", remote.Text)
	case "download":
		setRemote()
		b.set("to_folder", s.pathOf(data, "Local").Text)
	default:
		setRemote()
		return kind
	}
	s.flag(b, "overwrite", "OverwriteDestination", data.Is("TaskOverwriteDestFile", false))
	s.Differs("Files are copied byte for byte, and a wildcard counts only in a remote path that is written out.")
	return kind
}

func (s *site) mailTask(b *block, data *model.Node) string {
	b.set("connection", s.use(s.findConnection(data.Get("SMTPServer")), "smtp"))
	for _, field := range []string{"From", "To", "CC", "BCC"} {
		v := s.text(field+"Line", data.Get(field))
		b.setIf(v.Text != `""`, strings.ToLower(field), v.Text)
	}
	b.set("subject", s.text("Subject", data.Get("Subject")).Text)
	switch source := data.Get("MessageSourceType"); source {
	case "Variable":
		b.set("body", s.variableText(data.Get("MessageSource")).Text)
	case "FileConnection":
		s.failf("its text is in a file")
	default:
		b.set("body", s.text("MessageSource", data.Get("MessageSource")).Text)
	}
	files := s.text("FileAttachments", data.Get("FileAttachments"))
	if text, isLiteral := files.Literal(); !isLiteral {
		b.add(`attachments = filter(%s, # != "")`, expression.Call("split", types.Type{}, files, expression.String("|")).Text)
	} else if text != "" {
		b.set("attachments", quotedList(strings.Split(text, "|")))
	}
	b.setText("priority", strings.ToLower(cmp.Or(data.Get("Priority"), "normal")), "normal")
	return "mail"
}
