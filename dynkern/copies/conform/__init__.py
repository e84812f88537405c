"""The source of every frame of a cut: tracks propose, and the decoded frames decide.

The work goes through these modules, in order. `docs/conform.md` explains the method.

1. `cuts` reads a cut one `section` at a time. A *probe* is the mean of a few of its frames.
2. `archive` asks the `index`, which holds the `looks` of the stored tracks in `tiles`, for a
   *guess* at each probe's source.
3. `steps` checks a guess against its track and improves its `placement`. `proposals` follows it
   from probe to probe.
4. `tracing` decodes the proposed seconds as `reels`, makes a `comparison` of the frames, fits a
   `retiming`, and checks the `motion`. What passes becomes `edits`.
5. `search` repeats those steps for what is still open, and chooses among the edits. `rivals` moves
   each shot to its best copy, and `transitions` finds dissolves and fades.
6. `listing`, `numbering` and `editlists` give the result in frames and timecodes.

A *misfit* says how unlike two looks are: near 0 for the same picture, and near 1 for others.
"""
