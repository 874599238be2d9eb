"""Prints what psycopg 3 reads in each of its ways of asking."""

import datetime
import decimal

import psycopg

TOTALS = """SELECT grp, count(*), sum(price), max(at), min(ratio) FROM t
            WHERE price > %s AND at > %s AND grp = ANY (%s) GROUP BY 1 ORDER BY 1"""
VALUES = (
    decimal.Decimal("10.5"),
    datetime.datetime(2024, 4, 2, tzinfo=datetime.timezone.utc),
    [1, 3],
)

with psycopg.connect() as connection:
    for binary in (False, True):
        for prepare in (False, True):
            print(connection.execute(TOTALS, VALUES, binary=binary, prepare=prepare).fetchall())
    print(psycopg.ClientCursor(connection).execute(TOTALS, VALUES).fetchall())
    print(list(connection.cursor().stream("SELECT * FROM t WHERE id % 999 = 0 ORDER BY ratio")))
    with connection.cursor().copy("COPY (SELECT name FROM t WHERE id % 999 = 0 ORDER BY ratio) TO STDOUT") as copy:
        print(list(copy.rows()))
    try:
        connection.execute("SELECT sum(1 / grp) FROM t")
    except psycopg.errors.DivisionByZero:
        print(connection.info.transaction_status.name)
    connection.rollback()

    connection.autocommit = True
    with connection.pipeline():
        cursors = [connection.execute("SELECT count(*) FROM t WHERE grp < %s", (n,)) for n in (2, 4)]
    print([cursor.fetchone() for cursor in cursors])
