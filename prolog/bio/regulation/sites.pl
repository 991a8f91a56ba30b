% hasTFBS(Gene, Site): the gene's promoter has a transcription factor binding site. A site
% has the name of its factor, or else of its motif.
% site_score(Gene, Site, Score): the best score of such a site, where scores were given.

:- dynamic hasTFBS/2, site_score/3.
:- consult('sites.pl').

:- modeb(*, hasTFBS(+gene, #site)).
% These two ask whether any factor that has a site in the gene is up, or down.
:- modeb(*, hasTFBS(+gene, -factor)).
:- modeb(1, expression(+factor, +condition, #level)).
% To let a tree choose the least score of each site, which takes longer, add:
% :- modeb(1, site_score(+gene, #site, -score)).
% :- modeb(1, +score >= #score).

english(hasTFBS(Gene, Site), [Gene, 'has a site for', Site]).
english(site_score(Gene, Site, Score), ['the score of the site for', Site, in, Gene, is, Score]).
