package search

// TermsOf is for the test that needs a browser, whose helpers import this package.
var TermsOf = termsOf
