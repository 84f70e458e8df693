package cmd_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// serveOpenLineage adds each event to events.jsonl, and its path and key to `requests`. With the
// option refusing it repeats the key in a refusal, and with slow it takes a while over each event.
func serveOpenLineage(ts *testscript.TestScript, listener net.Listener, options []string) {
	events, requests := ts.MkAbs("events.jsonl"), ts.MkAbs("requests")
	go func() {
		_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			if slices.Contains(options, "refusing") || err != nil || r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
				http.Error(w, "wrong key "+r.Header.Get("Authorization"), http.StatusUnauthorized)
				return
			}
			_ = appendFile(events, string(body)+"\n")
			_ = appendFile(requests, fmt.Sprintln(r.URL.Path, r.Header.Get("Authorization")))
			if slices.Contains(options, "slow") {
				time.Sleep(300 * time.Millisecond)
			}
			w.WriteHeader(http.StatusCreated)
		}))
	}()
}

type lineageName struct{ Namespace, Name string }

type lineageInput struct {
	lineageName
	Field           string
	Transformations []struct{ Type, Subtype string }
}

// lineageFacet has the fields of every facet.
type lineageFacet struct {
	Producer string `json:"_producer"`
	Schema   string `json:"_schemaURL"`
	Run      struct{ RunID string }
	Job      lineageName
	Root     struct{ Job lineageName }
	Message  string
	RowCount *int
	Fields   json.RawMessage
	Dataset  []lineageInput
}

type lineagePart struct {
	lineageName
	RunID                             string
	Facets, InputFacets, OutputFacets map[string]lineageFacet
}

type lineageEvent struct {
	EventType, Producer, SchemaURL string
	EventTime                      time.Time
	Run, Job                       lineagePart
	Inputs, Outputs                []lineagePart
}

// lineage FILE insists that OpenLineage events are well-formed, and that each run starts once and after
// its parent, and ends at most once. It prints each event that ends one, ordered by time.
// If PKG_TEST_OPENLINEAGE names the folder `spec` of OpenLineage's repository, they must be valid by it.
var _ = command("lineage", func(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: lineage FILE")
	}
	states := map[string]string{}
	var endings []lineageEvent
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		var e lineageEvent
		ts.Check(json.Unmarshal([]byte(line), &e))
		ts.Check(uuid.Validate(e.Run.RunID))
		ts.Check(validateLineage(line))
		addresses := []string{e.Producer, e.SchemaURL}
		for _, part := range slices.Concat([]lineagePart{e.Run, e.Job}, e.Inputs, e.Outputs) {
			for _, facets := range []map[string]lineageFacet{part.Facets, part.InputFacets, part.OutputFacets} {
				for _, f := range facets {
					addresses = append(addresses, f.Producer, f.Schema)
				}
			}
		}
		if e.EventTime.IsZero() || e.Job.Name == "" || e.Job.Namespace == "" || slices.ContainsFunc(addresses, func(address string) bool {
			u, err := url.Parse(address)
			return err != nil || !u.IsAbs()
		}) {
			ts.Fatalf("a required field is missing from %s", line)
		}
		parent, starts := e.Run.Facets["parent"], e.EventType == "START"
		if before := states[e.Run.RunID]; starts && before != "" || !starts && before != "START" ||
			parent.Job.Namespace == e.Job.Namespace && states[parent.Run.RunID] == "" {
			ts.Fatalf("out of order: %s", line)
		}
		if states[e.Run.RunID] = e.EventType; !starts {
			endings = append(endings, e)
		}
	}
	slices.SortStableFunc(endings, func(a, b lineageEvent) int { return a.EventTime.Compare(b.EventTime) })
	var text strings.Builder
	for _, e := range endings {
		ts.Check(e.write(&text))
	}
	fmt.Fprint(ts.Stdout(), strings.ReplaceAll(text.String(), filepath.ToSlash(ts.Getenv("WORK")), "WORK"))
})

func (e lineageEvent) write(w io.Writer) error {
	fmt.Fprint(w, e.EventType, " ", e.Job.Namespace, " ", e.Job.Name)
	if parent, ok := e.Run.Facets["parent"]; ok {
		fmt.Fprintf(w, " in %s, root %s", parent.Job.Name, parent.Root.Job.Name)
	}
	if failure, ok := e.Run.Facets["errorMessage"]; ok {
		fmt.Fprint(w, ": ", failure.Message)
	}
	fmt.Fprintln(w)
	for i, sets := range [][]lineagePart{e.Inputs, e.Outputs} {
		for _, d := range slices.SortedFunc(slices.Values(sets), func(a, b lineagePart) int { return strings.Compare(a.Name, b.Name) }) {
			if err := d.write(w, []string{"reads", "writes"}[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d lineagePart) write(w io.Writer, verb string) error {
	var schema []struct{ Name, Type string }
	var columns map[string]struct{ InputFields []lineageInput }
	fmt.Fprint(w, "  ", verb, " ", d.Namespace, " ", d.Name)
	if f, ok := d.Facets["schema"]; ok {
		if err := json.Unmarshal(f.Fields, &schema); err != nil {
			return err
		}
		fmt.Fprint(w, " ", schema)
	}
	if rows := d.OutputFacets["outputStatistics"].RowCount; rows != nil {
		fmt.Fprintf(w, " %d rows", *rows)
	}
	fmt.Fprintln(w)
	f, ok := d.Facets["columnLineage"]
	if !ok {
		return nil
	}
	if err := json.Unmarshal(f.Fields, &columns); err != nil {
		return err
	}
	columns["(rows)"] = struct{ InputFields []lineageInput }{f.Dataset}
	for _, column := range slices.Sorted(maps.Keys(columns)) {
		for _, in := range columns[column].InputFields {
			fmt.Fprintln(w, "   ", column, "<-", filepath.Base(in.Name), in.Field, in.Transformations)
		}
	}
	return nil
}

// lineageSchemas compiles each file of the specification, by its address.
var lineageSchemas = sync.OnceValues(func() (map[string]*jsonschema.Schema, error) {
	folder := os.Getenv("PKG_TEST_OPENLINEAGE")
	files, _ := filepath.Glob(filepath.Join(folder, "facets", "*.json"))
	compiler, schemas := jsonschema.NewCompiler(), map[string]*jsonschema.Schema{}
	compiler.AssertFormat()
	for _, file := range append(files, filepath.Join(folder, "OpenLineage.json")) {
		text, err := os.ReadFile(file)
		var document map[string]any
		if err == nil {
			err = json.Unmarshal(text, &document)
		}
		address := fmt.Sprint(document["$id"])
		if schemas[address] = nil; err == nil {
			err = compiler.AddResource(address, document)
		}
		if err != nil {
			return nil, err
		}
	}
	for address := range schemas {
		schema, err := compiler.Compile(address)
		if schemas[address] = schema; err != nil {
			return nil, err
		}
	}
	return schemas, nil
})

func validateLineage(line string) error {
	if os.Getenv("PKG_TEST_OPENLINEAGE") == "" {
		return nil
	}
	schemas, err := lineageSchemas()
	if err != nil {
		return err
	}
	var event any
	if err := json.Unmarshal([]byte(line), &event); err != nil {
		return err
	}
	return validatePart(schemas, "", event)
}

// validatePart holds an event, and each facet with its key, to the schema that it names.
func validatePart(schemas map[string]*jsonschema.Schema, key string, part any) error {
	object, _ := part.(map[string]any)
	for field, whole := range map[string]any{"schemaURL": part, "_schemaURL": map[string]any{key: part}} {
		if address, ok := object[field].(string); ok {
			file, _, _ := strings.Cut(address, "#")
			if schemas[file] == nil || key != "" && schemas[file].Properties[key] == nil {
				return fmt.Errorf("the specification has no %q in %s", key, file)
			}
			if err := schemas[file].Validate(whole); err != nil {
				return err
			}
		}
	}
	list, _ := part.([]any)
	for _, item := range list {
		if err := validatePart(schemas, key, item); err != nil {
			return err
		}
	}
	for key, value := range object {
		if err := validatePart(schemas, key, value); err != nil {
			return err
		}
	}
	return nil
}
