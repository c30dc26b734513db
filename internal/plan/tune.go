package plan

import "github.com/ndkernel/ndkernel/internal/nest"

// Tune picks the leaf and the tiles.
func (p *Plan) Tune(*nest.Pattern) (cost int) {
	return p.Elements() / 3
}
