package cmd_test

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"pkgflow/cmd/internal/dist/archive"
)

var _ = program("dist", func() { os.Exit(archive.Main(os.Args[1:])) })

// released NUMBER copies that folder of testdata/released into the work folder, and restores its state store.
var _ = command("released", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: released NUMBER")
	}
	ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(ts.Getenv("ROOT")+"/testdata/released/"+args[0])))
	dump := strings.ReplaceAll(ts.ReadFile("state/state.sql"), "$WORK", ts.Getenv("WORK"))
	ts.Check(printSQLite(ts.Stdout(), ts.MkAbs("state/state.db"), dump))
	ts.Setenv("PKG_STATE", ts.MkAbs("state"))
})

// offers 'PROGRAM SUBCOMMAND' FLAG… insists that the subcommand's help lists each flag.
var _ = command("offers", func(ts *testscript.TestScript, _ bool, args []string) {
	name, subcommand, _ := strings.Cut(args[0], " ")
	ts.Check(ts.Exec(name, subcommand, "--help"))
	for _, flag := range args[1:] {
		if !regexp.MustCompile(`(?m)^ +(-\w, )?` + flag + `[ =,]`).MatchString(ts.ReadFile("stdout")) {
			ts.Fatalf("%s has no flag %s", args[0], flag)
		}
	}
})

var (
	scheduledWords    = regexp.MustCompile(`(?:bin/pkgrun|pkgrun\.exe) ([^'"\n]*)`)
	scheduledSettings = regexp.MustCompile(`(?m)^(?:ENV |Environment=)(.*)`)
	scheduledFile     = regexp.MustCompile(`(?m)^EnvironmentFile=(.*)`)
)

// scheduled FILE writes start.sh, which starts the pkgrun of a scheduler's file as the scheduler would:
// in another folder, and with only the file's environment. Its paths are moved into the work folder.
var _ = command("scheduled", func(ts *testscript.TestScript, _ bool, args []string) {
	text := strings.NewReplacer(
		`D:\etl\`, `"$WORK"/srv/etl/`, "/srv/", `"$WORK"/srv/`, "/var/", `"$WORK"/var/`, "/run/", `"$WORK"/run/`,
	)
	file := strings.ReplaceAll(ts.ReadFile(args[0]), `", "`, " ") // a Dockerfile lists the words
	words := scheduledWords.FindStringSubmatch(file)
	if words == nil {
		ts.Fatalf("%s does not start pkgrun", args[0])
	}
	var settings string
	for _, line := range scheduledSettings.FindAllStringSubmatch(file, -1) {
		settings += " " + line[1]
	}
	for _, line := range scheduledFile.FindAllStringSubmatch(file, -1) {
		settings += " $(cat " + line[1] + ")"
	}
	pkgrun, err := exec.LookPath("pkgrun")
	ts.Check(err)
	script := fmt.Sprintf("mkdir -p elsewhere && cd elsewhere && exec env -i %s '%s' %s </dev/null\n", text.Replace(settings), pkgrun, text.Replace(words[1]))
	ts.Check(os.WriteFile(ts.MkAbs("start.sh"), []byte(script), 0o666))
})
