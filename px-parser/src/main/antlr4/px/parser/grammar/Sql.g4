// PostgreSQL's queries, and the statements that wrap one.
//
// Tokens come from px.parser.lex.Lexer; GrammarTokens gives each the type of the literal that spells it here.
// The primary checks every statement before px runs it, so this grammar may accept more than PostgreSQL does.
// It must never read valid SQL differently.
//
// Every decision takes a few tokens of lookahead at most, which keeps time linear and ANTLR's shared cache small.
// For that, a parenthesis that holds a query arrives as QueryOpen.
grammar Sql;

tokens { Identifier, StringLiteral, BitString, IntegerLiteral, DecimalLiteral, Parameter, Operator, QueryOpen }

// Statements

root : statement ';'* EOF ;

statement
    : query                                                                        # selectStatement
    | execute                                                                      # executeStatement
    | 'explain' (optionList | analyze=('analyze' | 'analyse')? verbose='verbose'?)
      (query | execute)                                                            # explainStatement
    | 'prepare' name ('(' typeName (',' typeName)* ')')? 'as' preparedBody         # prepareStatement
    | 'deallocate' 'prepare'? (name | 'all')                                       # deallocateStatement
    | 'copy' subquery 'to' 'stdout' 'with'? (optionList | oldCopyOption*)          # copyStatement
    ;

execute : 'execute' name (open expressions ')')? ;

preparedBody : ~';'+ ;

optionList : '(' option (',' option)* ')' ;

option : label (star='*' | optionValue | '(' optionValue (',' optionValue)* ')')? ;

optionValue : label | StringLiteral | ('+' | '-')? (IntegerLiteral | DecimalLiteral) ;

oldCopyOption
    : format=('binary' | 'csv')
    | key='header'
    | key=('delimiter' | 'null' | 'quote' | 'escape' | 'encoding') 'as'? StringLiteral
    | 'force' 'quote' (star='*' | names)
    ;

// Queries

query : with? queryBody orderBy? (limit | offset | locking)* ;

subquery : QueryOpen query ')' ;

with : 'with' recursive='recursive'? commonTable (',' commonTable)* ;

commonTable : name ('(' names ')')? 'as' (not='not'? materialized='materialized')? subquery searchOrCycle* ;

searchOrCycle
    : 'search' ('depth' | 'breadth') 'first' 'by' names 'set' name
    | 'cycle' names 'set' name ('to' primary 'default' primary)? 'using' name
    ;

queryBody
    : queryBody op='intersect' quantifier=('all' | 'distinct')? queryBody          # setOperation
    | queryBody op=('union' | 'except') quantifier=('all' | 'distinct')? queryBody # setOperation
    | select                                                                       # selectBody
    | 'values' valuesRow (',' valuesRow)*                                          # valuesBody
    | 'table' relation                                                             # tableBody
    | subquery                                                                     # nestedBody
    ;

valuesRow : open expressions ')' ;

select
    : 'select' ('all' | distinct='distinct' ('on' open distinctOn=expressions ')')?)?
      (target (',' target)*)?
      ('from' fromItem (',' fromItem)*)?
      ('where' where=expression)?
      ('group' 'by' groupQuantifier=('all' | 'distinct')? grouping (',' grouping)*)?
      ('having' having=expression)?
      ('window' namedWindow (',' namedWindow)*)?
    ;

target : '*' | expression ('as' label | bareLabel)? ;

grouping
    : '(' ')'                                                                      # emptyGrouping
    | kind=('rollup' | 'cube') open expressions ')'                                # rollupOrCube
    | 'grouping' 'sets' open grouping (',' grouping)* ')'                          # groupingSets
    | expression                                                                   # keyGrouping
    ;

orderBy : 'order' 'by' sortItem (',' sortItem)* ;

sortItem : expression ('asc' | desc='desc' | 'using' anyOperator)? ('nulls' nulls=('first' | 'last'))? ;

limit
    : 'limit' ('all' | expression)
    | 'fetch' ('first' | 'next') (('row' | 'rows') | restricted ('row' | 'rows')) ('only' | 'with' ties='ties')
    ;

offset : 'offset' expression ('row' | 'rows')? ;

locking
    : 'for' (('no' 'key')? 'update' | 'key'? 'share') ('of' qualifiedName (',' qualifiedName)*)?
      ('nowait' | 'skip' 'locked')?
    | 'for' readOnly='read' 'only'
    ;

// FROM

fromItem : fromPrimary join* ;

join
    : cross='cross' 'join' fromPrimary
    | natural='natural' joinType? 'join' fromPrimary
    | joinType? 'join' fromItem ('on' expression | 'using' '(' names ')' ('as' name)?)
    ;

joinType : type='inner' | type=('left' | 'right' | 'full') 'outer'? ;

fromPrimary
    : lateral='lateral'? subquery alias?                                           # subqueryItem
    | 'lateral'? (tableFunction | 'rows' 'from' '(' rowsFromItem (',' rowsFromItem)* ')')
      ('with' ordinality='ordinality')? (alias | 'as' columnList)?                 # functionItem
    | relation alias? sample?                                                      # tableItem
    | '(' fromItem ')' alias?                                                      # nestedItem
    ;

relation : qualifiedName '*'? | only='only' (qualifiedName | '(' qualifiedName ')') ;

sample : 'tablesample' functionName open expressions ')' ('repeatable' open expression ')')? ;

tableFunction : functionName arguments | specialCall ;

rowsFromItem : tableFunction ('as' columnList)? ;

alias : 'as'? name columnList? ;

columnList : '(' column (',' column)* ')' ;

column : name (typeName ('collate' qualifiedName)?)? ;

// Windows

namedWindow : name 'as' window ;

window : '(' name?? ('partition' 'by' expressions)? orderBy? frame? ')' ;

frame
    : unit=('rows' | 'range' | 'groups') ('between' frameBound 'and' frameBound | frameBound)
      ('exclude' (exclusion='current' 'row' | exclusion=('group' | 'ties') | 'no' 'others'))?
    ;

frameBound
    : 'unbounded' side=('preceding' | 'following')
    | 'current' 'row'
    | expression side=('preceding' | 'following')
    ;

// Expressions, from the tightest binding to the loosest

expressions : expression (',' expression)* ;

expression
    : primary                                                                      # primaryExpression
    | expression '::' typeName                                                     # cast
    | sign=('+' | '-') expression                                                  # signed
    | expression 'collate' qualifiedName                                           # collate
    | expression 'at' 'time' 'zone' expression                                     # atTimeZone
    | expression 'at' 'local'                                                      # atTimeZone
    | expression op='^' expression                                                 # infix
    | expression op=('*' | '/' | '%') expression                                   # infix
    | expression op=('+' | '-') expression                                         # infix
    | otherOperator expression                                                     # prefix
    | expression otherOperator expression                                          # otherInfix
    | expression 'escape' expression                                               # escape
    | expression 'overlaps' expression                                             # overlaps
    | expression not='not'? (op=('like' | 'ilike') | op='similar' 'to') expression # like
    | expression not='not'? 'in' (subquery | '(' expressions ')')                  # in
    | expression not='not'? 'between' symmetry=('symmetric' | 'asymmetric')?
      restricted 'and' expression                                                  # between
    | expression op=('<' | '>' | '=' | '<=' | '>=' | '<>') expression              # infix
    | expression 'is' not='not'? 'distinct' 'from' expression                      # isDistinct
    | expression 'is' not='not'? test=('null' | 'true' | 'false' | 'unknown')      # is
    | expression test=('isnull' | 'notnull')                                       # is
    | expression 'is' not='not'? normalForm? 'normalized'                          # isNormalized
    | 'not' expression                                                             # not
    | expression 'and' expression                                                  # and
    | expression 'or' expression                                                   # or
    ;

// An expression that AND or IN may follow.
restricted
    : primary
    | restricted '::' typeName
    | op=('+' | '-') restricted
    | restricted op='^' restricted
    | restricted op=('*' | '/' | '%') restricted
    | restricted op=('+' | '-') restricted
    | otherOperator restricted
    | restricted otherOperator restricted
    | restricted op=('<' | '>' | '=' | '<=' | '>=' | '<>') restricted
    ;

otherOperator : Operator | 'operator' '(' (name '.')* operatorSymbol ')' ;

anyOperator : operatorSymbol | 'operator' '(' (name '.')* operatorSymbol ')' ;

operatorSymbol : Operator | '+' | '-' | '*' | '/' | '%' | '^' | '<' | '>' | '=' | '<=' | '>=' | '<>' ;

primary
    : (IntegerLiteral | DecimalLiteral | StringLiteral | BitString | 'true' | 'false' | 'null') # literal
    | Parameter indirection*                                                       # parameter
    | 'interval' ('(' IntegerLiteral ')' StringLiteral | StringLiteral intervalFields?) # intervalLiteral
    | keywordType StringLiteral                                                    # keywordTypeLiteral
    | specialCall                                                                  # special
    | functionName arguments withinGroup? filter? ('over' (name | window))?        # call
    | functionName StringLiteral                                                   # typedLiteral
    | name indirection*                                                            # columnName
    | subquery indirection*                                                        # scalarQuery
    | '(' expressions ')' indirection*                                             # parenthesized
    | 'row' open expressions? ')'                                                  # row
    | 'exists' subquery                                                            # exists
    | 'array' (subquery | arrayElements)                                           # array
    | 'case' operand=expression? when+ ('else' otherwise=expression)? 'end'        # case
    // Stands only to the right of an operator.
    | kind=('any' | 'some' | 'all') (subquery | '(' expression ')')                # quantified
    ;

indirection : '.' (label | '*') | '[' lower=expression? (colon=':' upper=expression?)? ']' ;

when : 'when' expression 'then' expression ;

arrayElements : '[' (expressions | arrayElements (',' arrayElements)*)? ']' ;

arguments : open ('*' | ('all' | distinct='distinct')? argument (',' argument)* orderBy?)? ')' ;

argument : variadic='variadic'? (functionWord ('=>' | ':='))? expression ;

withinGroup : 'within' 'group' '(' orderBy ')' ;

filter : 'filter' '(' 'where' expression ')' ;

specialCall
    : kind=('coalesce' | 'greatest' | 'least' | 'nullif' | 'grouping') open expressions ')' # keywordCall
    | 'cast' open expression 'as' typeName ')'                                     # castCall
    | 'extract' '(' (label | StringLiteral) 'from' expression ')'                  # extract
    | 'position' open restricted 'in' restricted ')'                               # position
    | 'substring' open value=expression
      ( 'from' from=expression ('for' count=expression)?
      | 'for' count=expression ('from' from=expression)?
      | 'similar' similar=expression
      | ',' expressions
      ) ')'                                                                        # substring
    | 'overlay' open expression
      ('placing' expression 'from' expression ('for' expression)? | ',' expressions) ')' # overlay
    | 'trim' open side=('both' | 'leading' | 'trailing')?
      ('from' expressions | expression (from='from' expressions | ',' expressions)?) ')' # trim
    | 'normalize' open expression (',' normalForm)? ')'                            # normalize
    | 'collation' 'for' open expression ')'                                        # collationFor
    | keyword=('current_time' | 'current_timestamp' | 'localtime' | 'localtimestamp')
      ('(' IntegerLiteral ')')?                                                    # sessionValue
    | keyword='current_schema' ('(' ')')?                                          # sessionValue
    | keyword=('current_date' | 'current_role' | 'current_user' | 'session_user' | 'user'
      | 'current_catalog')                                                         # sessionValue
    ;

normalForm : 'nfc' | 'nfd' | 'nfkc' | 'nfkd' ;

// Where no query can stand, "((SELECT 1))" is a list of one value.
open : '(' | QueryOpen ;

// Types

typeName
    : (keywordType | intervalType | functionName modifiers?)
      ((bracket='[' IntegerLiteral? ']')+ | array='array' ('[' IntegerLiteral ']')?)?
    ;

keywordType
    : ('int' | 'integer' | 'smallint' | 'bigint' | 'real' | 'boolean' | 'double' 'precision') # plainType
    | 'float' ('(' IntegerLiteral ')')?                                            # floatType
    | ('decimal' | 'dec' | 'numeric') modifiers?                                   # numericType
    | 'bit' varying='varying'? modifiers?                                          # bitType
    | (varying='varchar' | ('national'? ('character' | 'char') | 'nchar') varying='varying'?)
      modifiers?                                                                   # characterType
    | ('timestamp' | 'time') modifiers? (zone=('with' | 'without') 'time' 'zone')? # timeType
    ;

intervalType : 'interval' ('(' IntegerLiteral ')' | intervalFields)? ;

intervalFields : intervalField ('to' intervalField)? ('(' IntegerLiteral ')')? ;

intervalField : 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second' ;

modifiers : '(' modifier (',' modifier)* ')' ;

modifier : minus='-'? IntegerLiteral ;

// Names. A keyword that no rule above uses and that any name may be arrives as an Identifier.

names : name (',' name)* ;

qualifiedName : name ('.' label)* ;

functionName : functionWord | name ('.' label)+ ;

name : Identifier | unreserved | columnKeyword ;

functionWord : Identifier | unreserved | functionKeyword ;

bareLabel : Identifier | unreserved | columnKeyword ;

label : Identifier | unreserved | columnKeyword | functionKeyword | reserved ;

unreserved
    : 'at' | 'breadth' | 'by' | 'copy' | 'csv' | 'current' | 'cycle' | 'day' | 'deallocate' | 'delimiter' | 'depth'
    | 'double' | 'encoding' | 'escape' | 'exclude' | 'execute' | 'explain' | 'filter' | 'first' | 'following'
    | 'force' | 'groups' | 'header' | 'hour' | 'key' | 'last' | 'local' | 'locked' | 'materialized' | 'minute'
    | 'month' | 'next' | 'nfc' | 'nfd' | 'nfkc' | 'nfkd' | 'no' | 'normalized' | 'nowait' | 'nulls' | 'of'
    | 'ordinality' | 'others' | 'over' | 'partition' | 'preceding' | 'prepare' | 'quote' | 'range' | 'read'
    | 'recursive' | 'repeatable' | 'rows' | 'search' | 'second' | 'set' | 'sets' | 'share' | 'skip' | 'stdout'
    | 'ties' | 'unbounded' | 'unknown' | 'update' | 'varying' | 'within' | 'without' | 'year' | 'zone'
    ;

// May name a column but not a function. CUBE, ROLLUP and OPERATOR are here because "(" after them is syntax.
columnKeyword
    : 'bigint' | 'bit' | 'boolean' | 'char' | 'character' | 'coalesce' | 'cube' | 'dec' | 'decimal' | 'exists'
    | 'extract' | 'float' | 'greatest' | 'grouping' | 'int' | 'integer' | 'interval' | 'least' | 'national'
    | 'nchar' | 'normalize' | 'nullif' | 'numeric' | 'operator' | 'overlay' | 'position' | 'precision' | 'real'
    | 'rollup' | 'row' | 'smallint' | 'substring' | 'time' | 'timestamp' | 'trim' | 'values' | 'varchar'
    ;

// May name a function but not a column.
functionKeyword
    : 'authorization' | 'binary' | 'concurrently' | 'freeze' | 'left' | 'like' | 'overlaps' | 'right' | 'verbose'
    ;

// Includes the few keywords that PostgreSQL would take as a name that nothing built in has.
reserved
    : 'all' | 'analyse' | 'analyze' | 'and' | 'any' | 'array' | 'as' | 'asc' | 'asymmetric' | 'between' | 'both'
    | 'case' | 'cast' | 'check' | 'collate' | 'collation' | 'column' | 'constraint' | 'create' | 'cross'
    | 'current_catalog' | 'current_date' | 'current_role' | 'current_schema' | 'current_time'
    | 'current_timestamp' | 'current_user' | 'default' | 'deferrable' | 'desc' | 'distinct' | 'do' | 'else' | 'end'
    | 'except' | 'false' | 'fetch' | 'for' | 'foreign' | 'from' | 'full' | 'grant' | 'group' | 'having' | 'ilike'
    | 'in' | 'initially' | 'inner' | 'intersect' | 'into' | 'is' | 'isnull' | 'join' | 'lateral' | 'leading'
    | 'limit' | 'localtime' | 'localtimestamp' | 'natural' | 'not' | 'notnull' | 'null' | 'offset' | 'on' | 'only'
    | 'or' | 'order' | 'outer' | 'placing' | 'primary' | 'references' | 'returning' | 'select' | 'session_user'
    | 'similar' | 'some' | 'symmetric' | 'system_user' | 'table' | 'tablesample' | 'then' | 'to' | 'trailing'
    | 'true' | 'union' | 'unique' | 'user' | 'using' | 'variadic' | 'when' | 'where' | 'window' | 'with'
    ;
