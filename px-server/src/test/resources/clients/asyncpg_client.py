"""Prints what asyncpg reads. It describes first, speaks binary, and pages with row limits."""

import asyncio
import datetime
import io

import asyncpg


async def main():
    connection = await asyncpg.connect()
    since = datetime.datetime(2024, 4, 2, tzinfo=datetime.timezone.utc)
    print(await connection.fetch(
        "SELECT grp, avg(price), max(at) FROM t WHERE at > $1 GROUP BY 1 ORDER BY 1", since))
    print(await connection.fetchval("SELECT count(*) FROM t WHERE name LIKE $1", "%7"))
    async with connection.transaction(isolation="repeatable_read", readonly=True):
        rows = await connection.prepare("SELECT * FROM t WHERE grp = $1 ORDER BY ratio")
        print([row["id"] async for row in rows.cursor(1, prefetch=64)])
        cursor = await rows.cursor(2)
        print(await cursor.fetch(3), await cursor.forward(500), await cursor.fetchrow())
    output = io.BytesIO()
    await connection.copy_from_query(
        "SELECT * FROM t WHERE id % 999 = 0 ORDER BY ratio", output=output, format="csv")
    print(output.getvalue())
    await connection.close()


asyncio.run(main())
