package rowkinds

import (
	"errors"
	"fmt"
	"math/bits"
	"math/rand/v2"

	"pkgflow/compiler/spec"
	"pkgflow/runtime/plugin"
	"pkgflow/runtime/spill"
	"pkgflow/runtime/vec"
)

type sampleProperties struct {
	Share *float64 `doc:"The chance of each row to be selected, from 0 to 1."`
	Count *int64   `min:"0" doc:"How many rows are selected; all of them if there are no more."`
	Seed  int64    `default:"0" doc:"The same seed selects the same rows of the same input."`
}

const shareRemedy = "write 10% as 0.1"

func (p *sampleProperties) badShare() bool { return p.Share != nil && (*p.Share < 0 || *p.Share > 1) }

var sampleKind = plugin.NewTransform(spec.Def[sampleProperties]{
	About: spec.About{
		Name: "sample", Doc: "Passes on a random choice of the rows; the others go to .unselected.",
		Holds: []spec.Holding{{What: "every row", With: "count", Blocks: true, Past: spec.Spills}},
	},
	Outputs: func(p *sampleProperties, c spec.Checker) []spec.Output {
		if c.Given("share") == c.Given("count") {
			c.Errorf("", "write `share = 0.1` or `count = 1000`", "a sample takes either share or count")
		} else if p.badShare() {
			c.Errorf("share", shareRemedy, "share is %v, and must be from 0 to 1", *p.Share)
		}
		columns := c.Inputs()[0].Columns
		return []spec.Output{{Columns: columns}, {Name: "unselected", Columns: columns}}
	},
}, openSample)

func openSample(flow plugin.Flow, p *sampleProperties) (plugin.Transform, error) {
	// PCG's numbers are fixed by its definition, so a seed outlives a new release of Go.
	random := rand.NewPCG(uint64(p.Seed), 0)
	switch {
	case p.badShare():
		return nil, fmt.Errorf("share is %v, and must be from 0 to 1; %s", *p.Share, shareRemedy)
	case p.Share != nil:
		const precision = 53
		limit := uint64(*p.Share * (1 << precision))
		s := &sampler{selects: func() bool { return random.Uint64()>>(64-precision) < limit }}
		return inOrder{flow.Inputs()[0], s.step}, nil
	case p.Count == nil:
		return nil, errors.New("share or count is null; give it a value")
	}
	s := &countSampler{flow: flow, spool: flow.Memory().NewSpool(), random: random, wanted: uint64(*p.Count)}
	s.selects = s.draw
	return s, nil
}

// sampler asks selects once for each row, in row order.
type sampler struct {
	selects func() bool
	chosen  [2][]int32 // by output
}

func (s *sampler) step(b *vec.Batch, out plugin.Output) error {
	s.chosen[0], s.chosen[1] = s.chosen[0][:0], s.chosen[1][:0]
	for _, i := range b.Rows {
		output := 1
		if s.selects() {
			output = 0
		}
		s.chosen[output] = append(s.chosen[output], i)
	}
	for output, rows := range s.chosen {
		part := only(b, rows)
		if err := out.Emit(output, &part); err != nil {
			return err
		}
	}
	return nil
}

// countSampler counts the rows into a spool. It then selects each with the chance wanted / left,
// which makes every choice of that many rows equally likely, and needs no memory for them.
type countSampler struct {
	sampler
	flow         plugin.Flow
	spool        *spill.Spool
	random       *rand.PCG
	wanted, left uint64
}

func (s *countSampler) draw() bool {
	place, _ := bits.Mul64(s.random.Uint64(), s.left)
	s.left--
	if place >= s.wanted {
		return false
	}
	s.wanted--
	return true
}

func (s *countSampler) NewWorker(_ int, out plugin.Output) (plugin.Worker, error) {
	w := &rowCounter{}
	w.holder = holder{out: out, release: func(block []byte) error {
		s.left, w.rows = s.left+w.rows, 0
		return s.spool.Write(block)
	}}
	return w, nil
}

type rowCounter struct {
	holder
	rows uint64
}

func (w *rowCounter) Process(b *vec.Batch) error {
	w.rows += uint64(len(b.Rows))
	return w.holder.Process(b)
}

func (s *countSampler) NewReader(out plugin.Output) (plugin.Reader, error) {
	return &sampleReader{sampler: s, out: out, decoder: spill.NewDecoder(s.flow.Inputs()[0])}, nil
}

type sampleReader struct {
	sampler *countSampler
	out     plugin.Output
	decoder *spill.Decoder
	block   []byte
}

func (r *sampleReader) Claim() (_ bool, err error) {
	r.block, err = r.sampler.spool.Read(r.block)
	return r.block != nil, err
}

func (r *sampleReader) Read() error {
	if err := r.out.AwaitTurn(); err != nil {
		return err
	}
	return eachBatch(r.decoder, r.block, func(b *vec.Batch) error { return r.sampler.step(b, r.out) })
}
