// Package complete completes command lines for shells, from the grammar of a command.
package complete

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// LineVariable holds the command line up to the cursor. The shells disagree on how to pass
// an empty or quoted argument, and other users can list arguments, which may hold a secret.
const LineVariable = "PKG_COMPLETE_LINE"

// What a shell adds from the disk.
const (
	noPaths = "none"
	files   = "files"
	folders = "folders"
)

type candidate struct{ word, help string }

// Answer returns a line that says "files", "folders" or "none", and then a line for each
// word that may replace the last one, with a tab before its description.
func Answer(grammar *kong.Node, line string) string {
	words := split(line)
	current := words[len(words)-1]
	at := position{command: grammar}
	for _, word := range words[min(1, len(words)-1) : len(words)-1] {
		at.pass(word)
	}
	paths, candidates := at.offer(current)
	var text strings.Builder
	fmt.Fprintln(&text, paths)
	for _, c := range candidates {
		if strings.HasPrefix(c.word, current) {
			summary, _, _ := strings.Cut(c.help, ". ")
			fmt.Fprintf(&text, "%s\t%s\n", c.word, strings.TrimSuffix(summary, "."))
		}
	}
	return text.String()
}

// split cuts a line into words. The last is empty if the cursor follows a space.
func split(line string) (words []string) {
	var word strings.Builder
	var quote rune
	begun := false
	for i, c := range line {
		escaped := i > 0 && line[i-1] == '\\' && quote != '\''
		switch {
		case escaped:
			word.WriteRune(c)
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, begun = c, true
		case quote != 0 || c != ' ' && c != '\t' && c != '\n':
			word.WriteRune(c)
			begun = true
		case begun:
			words, begun = append(words, word.String()), false
			word.Reset()
		}
	}
	return append(words, word.String())
}

// position is where in the grammar the words so far have led.
type position struct {
	command   *kong.Node
	arguments int        // those passed
	awaited   *kong.Flag // whose value comes next
	noFlags   bool       // after --
}

// innermost is the command whose flags and arguments apply, which may be a default one.
func (p *position) innermost() *kong.Node {
	if p.command.DefaultCmd != nil {
		return p.command.DefaultCmd
	}
	return p.command
}

func (p *position) flags() []*kong.Flag { return slices.Concat(p.innermost().AllFlags(true)...) }

func (p *position) flag(word string) *kong.Flag {
	for _, f := range p.flags() {
		if word == "--"+f.Name || f.Short != 0 && word == "-"+string(f.Short) {
			return f
		}
	}
	return nil
}

func (p *position) pass(word string) {
	named := slices.IndexFunc(p.command.Children, func(n *kong.Node) bool { return n.Name == word })
	switch {
	case p.awaited != nil:
		p.awaited = nil
	case word == "--":
		p.noFlags = true
	case !p.noFlags && len(word) > 1 && word[0] == '-':
		if f := p.flag(word); f != nil && !f.IsBool() && !f.IsCounter() {
			p.awaited = f
		}
	case named >= 0:
		p.command = p.command.Children[named]
	default:
		p.command = p.innermost()
		p.arguments++
	}
}

func (p *position) offer(current string) (paths string, candidates []candidate) {
	if p.awaited != nil {
		return values(p.awaited.Value, "")
	}
	if p.noFlags || !strings.HasPrefix(current, "-") {
		return p.offerArgument()
	}
	if name, _, joined := strings.Cut(current, "="); joined && p.flag(name) != nil {
		return values(p.flag(name).Value, name+"=")
	}
	for _, f := range p.flags() {
		candidates = append(candidates, candidate{"--" + f.Name, f.Help})
	}
	return noPaths, candidates
}

func (p *position) offerArgument() (paths string, candidates []candidate) {
	paths = noPaths
	if wanted := p.innermost().Positional; p.arguments < len(wanted) {
		paths, candidates = values(wanted[p.arguments], "")
	} else if len(wanted) > 0 && wanted[len(wanted)-1].IsCumulative() {
		paths, candidates = values(wanted[len(wanted)-1], "")
	}
	for _, child := range p.command.Children {
		if !child.Hidden {
			candidates = append(candidates, candidate{child.Name, child.Help})
		}
	}
	return paths, candidates
}

// values gives a value's choices. Without any, an argument is a file, and a flag is what its placeholder says.
func values(v *kong.Value, prefix string) (paths string, candidates []candidate) {
	if v.Enum != "" {
		for _, choice := range v.EnumSlice() {
			if choice != "" {
				candidates = append(candidates, candidate{word: prefix + choice})
			}
		}
		return noPaths, candidates
	}
	says := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(v.Flag.PlaceHolder, word) })
	}
	switch {
	case v.Flag == nil || says("FILE"):
		return files, nil
	case says("DIR", "FOLDER"):
		return folders, nil
	}
	return noPaths, nil
}
