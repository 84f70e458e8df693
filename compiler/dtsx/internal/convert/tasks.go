package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pkgflow/compiler/dtsx/internal/expression"
	"pkgflow/compiler/dtsx/internal/model"
)

// taskOrTodo tells a task by the element that holds its data, which every version spells alike.
func (s *site) taskOrTodo(name string) *block {
	b, data := &block{braced: true}, s.node.Data()
	guards := s.before
	err := s.attempt(s.node, func() {
		kind := ""
		switch tag := cmp.Or(data, &model.Node{}).Tag; tag {
		case "pipeline":
			b = s.dataflow(name, data)
		case "DataProfilingTaskData":
			b = s.profileTask(name, data)
		case "ExpressionTask":
			b = s.assignment(name, data.Get("Expression"))
		case "SqlTaskData":
			kind = s.sqlTask(b, data)
		case "ExecutePackageTask":
			kind = s.packageTask(b, data)
		case "ExecuteProcessData":
			kind = s.processTask(b, data)
		case "FileSystemData":
			kind = s.fileTask(b, data)
		case "FtpData":
			kind = s.ftpTask(b, data)
		case "SendMailTaskData":
			kind = s.mailTask(b, data)
		case "BulkInsertTaskData":
			kind = s.bulkTask(b, data)
		default:
			s.noCounterpart(data)
		}
		if s.checkExpressions(); kind != "" {
			b.head = fmt.Sprintf("task %s: %s", name, kind)
		}
	})
	if err == nil {
		return b
	}
	s.before, s.after, s.own = guards, nil, nil
	s.noteScriptVariables(data)
	original := &model.Node{Tag: "Task", Children: slices.Concat(s.node.All("PropertyExpression"), s.node.All("ObjectData"))}
	return s.todo("task "+name, err, original.Original())
}

func (s *site) noCounterpart(data *model.Node) {
	kind, _, _ := strings.Cut(cmp.Or(s.node.Get("CreationName"), s.node.Get("ExecutableType")), ",")
	if data != nil && strings.Contains(data.Tag, "Script") {
		s.failf("it is a script; write it as tasks, as a program for exec, or as a kind in Go")
	}
	s.failf("the task %s has no counterpart", kind)
}

// noteScriptVariables declares what a script uses as whatever replaces it will need them.
func (s *site) noteScriptVariables(script *model.Node) {
	for _, property := range []string{"ReadOnlyVariables", "ReadWriteVariables"} {
		for name := range strings.SplitSeq(script.Get(property), ",") {
			if v := s.findVariable(name); v != nil && v.node.Tag == "Variable" && v.expression == "" {
				v.assigned = v.assigned || property == "ReadWriteVariables"
			}
		}
	}
}

// argumentPattern finds the arguments of a command line of Windows.
const argumentPattern = `(?:[^\s"]|"[^"]*")+`

var argumentsHelper = expression.Helper{
	Name: "arguments", Comment: "Cuts a command line at the spaces that are outside quotes.",
	Text: "func arguments(line: string): list<string> = map(regexFindAll(line, `" + argumentPattern + "`), replace(#, \"\\\"\", \"\"))",
}

func (s *site) processTask(b *block, data *model.Node) string {
	command := []string{s.text("Executable", data.Get("Executable")).Text}
	arguments := s.text("Arguments", data.Get("Arguments"))
	if text, isLiteral := arguments.Literal(); isLiteral {
		for _, argument := range regexp.MustCompile(argumentPattern).FindAllString(text, -1) {
			command = append(command, quote(strings.ReplaceAll(argument, `"`, "")))
		}
		if b.set("command", list(command)); strings.Contains(text, `\"`) {
			s.failf("its arguments have an escaped quote; list them one by one")
		}
	} else {
		s.check(s.Declare(argumentsHelper))
		b.add("command = concat(%s, arguments(%s))", list(command), arguments.Text)
		s.Differs("Its arguments are cut at spaces outside quotes, and a backslash escapes nothing.")
	}
	if folder := s.text("WorkingDirectory", data.Get("WorkingDirectory")); folder.Text != `""` {
		b.set("folder", folder.Text)
	}
	if name := data.Get("StandardInputVariable"); name != "" {
		b.set("stdin", s.variableText(name).Text)
	}
	if name := data.Get("StandardOutputVariable"); name != "" {
		b.set("stdout", s.target(name).name)
	}
	if data.Get("StandardErrorVariable") != "" {
		s.Differs("Its standard error is logged, and does not go into " + data.Get("StandardErrorVariable") + ".")
	}
	if !data.Is("FailTaskIfReturnCodeIsNotSuccessValue", true) {
		b.set("ok_codes", "0..255")
	} else if code := data.Int("SuccessValue", 0); code != 0 {
		b.add("ok_codes = [%d]", code)
	}
	b.setIf(data.Int("TimeOut", 0) > 0, "timeout", fmt.Sprintf(`"%ds"`, data.Int("TimeOut", 0)))
	return "exec"
}
