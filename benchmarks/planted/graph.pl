trusts(A, B) :- follows(A, C), verified(C), follows(C, B).
trusts(A, B) :- region(A, Region), region(B, Region), moderator(B).
