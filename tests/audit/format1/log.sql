PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE entries (
        time TEXT, event TEXT, line TEXT, cwd TEXT, caller TEXT, rule TEXT, refusal_id TEXT,
        number INTEGER PRIMARY KEY, previous TEXT, hash TEXT, signature TEXT);
INSERT INTO entries VALUES('2027-01-02T17:50:39.948+00:00','ask','git clean -fd','/app','terminal','git.clean','',1,'0000000000000000000000000000000000000000000000000000000000000000','99a41c8e6ed31db957b670d2b689c6e829dd6e4af199c7b7c1bad1c7667cfc00','dab4529ac9ff900dfd4c6a226e1e7e88ed6079f3f3db93ae4dab3377d0b21e02aa0f2729dd72c6f2161a6c91527e23dcdd89c9edf088e728e67408e6755c5404');
INSERT INTO entries VALUES('2027-01-02T17:50:39.948+00:00','block','echo "é"','/app','codex',NULL,'a1b2c3',2,'99a41c8e6ed31db957b670d2b689c6e829dd6e4af199c7b7c1bad1c7667cfc00','fe7645e21af9502963b4c3f957b9bc6538776199cd622b04cc74b7c0b6221b7e','e5a762ed6de4fc8ed7810fad944a9eb1c9dbcbb30f13792ffe287cc117fe6bbaa294bf019cb1dca35e6c82c3a2d95ece36e9cada931400241e658d65aba4c807');
CREATE TABLE checkpoint (number INTEGER, hash TEXT, signature TEXT);
COMMIT;
PRAGMA user_version = 1;
