"""A small, sound file of each kind, for the fuzzer to damage. All are made up."""

SEQUENCE = "MKVLAAGPLEWHDE"
FASTA = f">sp|P00001|ONE_YEAST first\n{SEQUENCE}\nmkv*\n;note\n>g2|abc\nMEEPQSDPSV\n>g3\nWYHHK-L\n"
DNA = ">g1 upstream\nACGTTGCAACGTNNAC\nacgu\n>g2\nTTGACGTCAA\n>g3\nGGGTGACGTCAT\n"
SS = f">1ABC:A:sequence\n{SEQUENCE}\n>1ABC:A:secstr\n HHHHHT  EEE  \n>1ABC:A:disorder\n--X\n"
DOMAINS = f"sid\tsccs\tsequence\tdssp\nd1abca_\ta.1.1.2\t{SEQUENCE}\tCHHHHHTCCEEECC\n"
SCOP = """# labels
d1abca_\t1abc\tA:\ta.1.1.2\t14984\tcl=46456,cf=46457
14985\tpx\tb.1.1.2\td1abca1\t1abc A:2-5,A:7-9
46457\tcf\ta.1\t-\tGlobin-like
>d2abca_ a.1.1.2 (A:) A protein {A clam [TaxId: 6561]}
mkvl
d3abca_,c.2
"""
DSSP = (
    "==== Secondary Structure Definition ====\n"
    + f"{'HEADER':62}1ABC\n    4  1  0  0  0 TOTAL NUMBER OF RESIDUES\n"
    + "  #  RESIDUE AA STRUCTURE   X-CA   Y-CA   Z-CA\n"
    + "".join(f"{n:5}{n:5} A L  H{'':8}{n:7.1f}{2.5:7}{-3.5:7}\n" for n in range(1, 5))
)
_ATOMS = [(n, name) for n in range(1, 7) for name in ("N", "CA", "C", "O")]
PDB = (
    f"{'HEADER':62}1ABC\nHELIX    1   1 ALA A    1  ALA A    6  1\n"
    + "".join(
        f"ATOM  {k:5}  {name:4}ALA A{n:4}    {1.2 * k:8.3f}{k % 3:8.3f}{n:8.3f}  1.00  0.00\n"
        for k, (n, name) in enumerate(_ATOMS, 1)
    )
    + "END\n"
)
_SITE = "id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_seq_id"
_SITE += " Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv auth_seq_id"
CIF = (
    "data_1ABC\n_entry.id 1ABC\nloop_\n"
    + "".join(f"_atom_site.{name}\n" for name in _SITE.split())
    + "".join(
        f"{k} {name[0]} {name} . ALA A {n} {1.2 * k:.1f} {k % 3} {n} 1 0 {n}\n"
        for k, (n, name) in enumerate(_ATOMS, 1)
    )
)
SS2 = "# PSIPRED\n\n" + "".join(f"{n:4} {x} H   0.1 0.8 0.1\n" for n, x in enumerate(SEQUENCE, 1))
HORIZ = f"Conf: 98765432198765\nPred: CCHHHHHCCEEECC\n  AA: {SEQUENCE}\n"
FLAT = """ID   ONE_YEAST               Reviewed;          14 AA.
AC   P00001; Q00001;
DE   RecName: Full=Made-up kinase; EC=2.7.1.1;
OC   Eukaryota; Fungi.
DR   GO; GO:0000001; F:binding; IEA:InterPro.
DR   Pfam; PF00001; One; 1.
KW   Kinase; Membrane {ECO:0000255}.
//
"""
UNIPROT = """Entry\tEntry Name\tKeywords\tProtein names\tPfam\tGene Ontology IDs
P00001\tONE_YEAST\tKinase;Membrane\tA kinase (EC 2.7.1.-)\tPF00001;\tGO:0000001; GO:0000002
P00002\tTWO_YEAST\t\tUnknown\t\t
"""
BLAST = """# Fields: query id, subject id, % identity, evalue, bit score, q. start, q. end
g2\tP00001\t55.5\t1e-20\t80.1\t1\t10
g3\tg2\t30\t0.002\t20\t2\t6
"""
M8 = "g2\tg3\t0.5\t10\t5\t0\t1\t10\t1\t7\t1e-5\t40\ng3\tg3\t1.0\t7\t0\t0\t1\t7\t1\t7\t0.0\t90\n"
HMMER = "# target\ng3  -  g2  -  1e-9 50.1 0.1 1e-9 50.0 0.1 1.0 1 0 0 1 1 1 1 a protein\n"
OBO = """format-version: 1.2

[Term]
id: GO:0000001
name: binding
namespace: molecular_function
alt_id: GO:0000009

[Term]
id: GO:0000002
name: catalysis
namespace: molecular_function
is_a: GO:0000001 ! binding
relationship: part_of GO:0000001

[Term]
id: GO:0000003
is_obsolete: true
replaced_by: GO:0000002
"""
GAF = "!gaf-version: 2.1\n" + "".join(
    f"DB\tS{n}\tg{n}\t\tGO:000000{n}\tREF\tIDA\t\tF\tname\tA{n}|B{n}\tgene\ttaxon:1\t2020\tDB\n"
    for n in (1, 2, 3)
)
SLIM = "g1\tONE\tS1\tF\tbinding\tGO:0000001\tORF\ng2\tTWO\tS2\tP\tother\tGO:0000002\tORF\n"
SANGER = """class([1,0,0,0],"Metabolism").
class([1,2,0,0],"Energy").
function(g1,[1,2,0,0],'one',"a kinase").
function(tb2,[1,0,0,0],'two',"unknown"). % a note
"""
FUNCAT = ">g1 01.02;42.16 one\nMKV\n>g2 01.03 two\nMEE\n"
SCHEME = "01 METABOLISM\n01.02 nitrogen\n01.03 sulfur\n"
CLASSES = "gene,class\ng1,1.2;3.1.-.-\ng2,1.3\ng3,?\n"
PARENTS = "class,parent\nb,a\nc,a\nd,b\na,\n"
PCL = """ORF\tNAME\tGWEIGHT\theat 1\theat 2\tcold
EWEIGHT\t\t\t1\t1\t1
g1\tONE1 a kinase\t1\t-0.5\t1.25\t0.1
g2\tTWO2\t1\t0.5\t\t-2
g3\t\t1\t1.5\t0.3\t0.2
"""
REGULATION = {
    "regulators.txt": "gene\ng1\nTWO2\n",
    "sites.tsv": "factor\tgene\tscore\ng1\tg2\t0.9\nmotif\tg3\t0.5\n",
    "pairs.csv": "a,b\ng1,g2\ng2,g3\n",
    "names.tsv": "g1\tONE1\tuno|eins\ng3\tTHREE3\t\n",
    "conditions.csv": "condition,treatment\nheat 1,heat\nheat 2,heat\ncold,cold\n",
}
JASPAR = ">MA1.1 ONE1\nA [ 0 0 9 0 ]\nC [ 0 0 0 9 ]\nG [ 0 9 0 0 ]\nT [ 9 0 0 0 ]\n"

TABLE = "Made-up things\n\nid,size,colour,note,y\n" + "".join(
    f'r{n},{n * 1.5},{("red", "Blue", "")[n % 3]},"a, ""b{n % 2}""",{("yes", "no")[n % 2]}\n'
    for n in range(8)
)
PARTS = "thing;kind;mass\n" + "".join(f"r{n % 8};k{n % 3};{n},5\n" for n in range(12))
_CELLS = [("A1", "inlineStr", "<is><t>id</t></is>"), ("B1", "str", "<v>y</v>")]
_CELLS += [("A2", "n", "<v>1.5</v>"), ("B2", "b", "<v>1</v>"), ("C2", "d", "<v>2024-02-01</v>")]
_SHEET = "".join(f'<c r="{place}" t="{kind}">{value}</c>\n' for place, kind, value in _CELLS)
SHEET = (
    f'<worksheet><dimension ref="A1:C2"/><sheetData><row>\n{_SHEET}</row></sheetData></worksheet>'
)
ARFF = """% made up
@relation things
@attribute size numeric
@attribute 'the colour' {red, 'dark blue'}
@attribute note string
@attribute y hierarchical a,a/b,a/c,d
@data
1.5,red,'it\\'s',a/b@d
?,'dark blue',x,a/c
{0 2, 3 d}
4e2,red,?,a
"""

BACKGROUND = """:- modeh(1, t(+thing)).
:- modeb(*, has(+thing, -part)).
:- modeb(1, mass(+part, -number)).
:- modeb(1, kind(+part, #kind)).
:- modeb(1, gteq(+number, #number)).
:- determination(t/1, has/2). :- determination(t/1, mass/2).
:- determination(t/1, kind/2). :- determination(t/1, gteq/2).
:- set(noise, 1). :- set(i, 3).
:- op(700, xfx, ===>). :- dynamic seen/1.
:- if(true).
gteq(X, Y) :- number(X), ( var(Y) -> Y = X ; X >= Y ).
:- endif.
/* facts */ word --> "a", [b].
""" + "".join(f"has(a{n}, p{n}). mass(p{n}, {n}.5). kind(p{n}, 'K{n % 2}').\n" for n in range(6))
ALEPH = {
    "t.b": BACKGROUND,
    "t.f": "t(a0).\nt(a2). % two\nt(a4).\n",
    "t.n": "t(a1).\nt(a3).\nt(a5).\n",
}
MARKED = "t(a0).\n:- t(a1).\npos(t(a2)).\nneg(t(a3)).\nt('a 4').\nt([1, 2.5, \"s\"|_]).\n"
PROGOL = """:- modeh(1, t(+thing))?
:- modeb(1, red(+thing))?
:- set(c, 2)?
thing(a). thing(b). thing(c). red(a). red(b).
t(a). t(b).
:- t(c).
"""
POPPER = {
    "bias.pl": "head_pred(t,1).\nbody_pred(has,2).\nbody_pred(red,1).\nmax_vars(3).\nmax_body(2).\n"
    "type(t,(thing,)).\ntype(has,(thing,part)).\ntype(red,(part,)).\ndirection(t,(in,)).\n"
    "direction(has,(in,out)).\ndirection(red,(in,)).\n:- clause(C), body_literal(C,red,1,(0,)).\n",
    "bk.pl": "has(a, p). has(b, q). has(c, r).\nred(p). red(q).\n",
    "exs.pl": "pos(t(a)).\npos(t(b)).\nneg(t(c)).\n",
}
ACE = {
    "t.s": """classes([yes, no]).
typed_language(yes).
type(has(part, kind)). type(mass(part, number)).
rmode(2: (has(-P, #[a, b]))).
rmode(mass(+P, -M)).
rmode(#(3*2*C: mass(_, C), +M < C)).
lookahead(has(P, _), mass(P, _)).
minimal_cases(1).
""",
    "t.bg": "heavy(P) :- mass(P, M), M > 2.\n",
    "t.kb": "".join(
        f"begin(model(m{n})).\n{y}.\nhas(p, {'ab'[n % 2]}). mass(p, {n}).\nend(model(m{n})).\n"
        for n, y in enumerate(["yes", "no"] * 2)
    ),
}
TYPED = "t(A) :- has(A, P), mass(P, M), gteq(M, 2.5), \\+ kind(P, 'K1')."
