% What is known of a protein.
%
% From its database entry:
%   keyword(Protein, Keyword)
%   description(Protein, Word)      a word of its names
%   mnemonic(Protein, Mnemonic)     'MYG' of the entry name MYG_HUMAN
%   lineage(Protein, Taxon)         a taxon that its organism belongs to
%   go(Protein, Term)
%   db_ref(Protein, Reference)      such as 'PROSITE:PS01033' or 'EC:1.1'; none is of structure
%
% From its sequence. A level is a tenth of the proteins, from 1 (lowest) to 10:
%   residue_ratio(Protein, Residue, Level)
%   pair_ratio(Protein, Residue, Next, Level)
%   molecular_weight(Protein, Level)
%   chain_length(Protein, Level)
%   isoelectric_point(Protein, Level)
%   structure_ratio(Protein, State, Level)    State is helix, strand or coil

english(keyword(P, K), [P, 'has the keyword', K]).
english(description(P, W), [P, 'is described by the word', W]).
english(mnemonic(P, M), [P, 'has the entry name', M]).
english(lineage(P, T), [P, 'is from', T]).
english(go(P, T), [P, 'has the term', T]).
english(db_ref(P, R), [P, 'refers to', R]).
english(residue_ratio(P, R, L), ['the level of residue', R, in, P, is, L]).
english(pair_ratio(P, R, S, L), ['the level of residue', R, 'followed by', S, in, P, is, L]).
english(molecular_weight(P, L), ['the level of molecular weight of', P, is, L]).
english(chain_length(P, L), ['the level of length of', P, is, L]).
english(isoelectric_point(P, L), ['the level of isoelectric point of', P, is, L]).
english(structure_ratio(P, S, L), ['the level of', S, in, P, is, L]).
