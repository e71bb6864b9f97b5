-- A dump of format 2, as 0.4.0 (commit cbf3ebe) stored it under its simulated host, with the project's folder renamed to /project.
BEGIN TRANSACTION;
CREATE TABLE __drizzle_migrations (id SERIAL PRIMARY KEY, hash text NOT NULL, created_at numeric);
INSERT INTO "__drizzle_migrations" VALUES(NULL,'f6b045fd1fa416e8572520bb51d042ea43bf4961939cb87ab8308bbdcdd026d7',1798201800542);
INSERT INTO "__drizzle_migrations" VALUES(NULL,'4f0b483c3d1442880530b69be80f6e9a564869cb0f87ec4fd7871bf1ea1d5fcc',1798692893329);
CREATE TABLE `journal` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`session_id` text NOT NULL,
	`kind` text NOT NULL,
	`message_id` text,
	`message_time` real,
	`written` integer NOT NULL,
	`author` text,
	`rank` real,
	`text` text,
	`list` text,
	`is_patch` integer NOT NULL,
	FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON UPDATE no action ON DELETE cascade
);
INSERT INTO "journal" VALUES(1,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','loaded','18a69362-cef9-44f8-bdf4-60b8c20c0564',1800000000402.0,1800000000402,NULL,NULL,'zlnJWjOEYrDWt4FuG4hVXJQBQ0ZPHJzWqfF3McwdadM',NULL,0);
INSERT INTO "journal" VALUES(2,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','list','18a69362-cef9-44f8-bdf4-60b8c20c0564',1800000000402.0,1800000000402,'model',1.0,NULL,'{"file":"plan.md","items":[{"content":"Pack","status":"in_progress","checks":["test -e packed"],"checksBy":"file","ticked":false,"group":"Parcel"},{"content":"Label","status":"pending","checks":["test -e label"],"checksBy":"file","ticked":false,"group":"Parcel"},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]}',0);
INSERT INTO "journal" VALUES(3,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','reminder','186e8c67-1533-4342-9497-0958897b95c1',1800000000604.0,1800000000604,NULL,NULL,'<system-reminder source="todo">
Open todos, from "plan.md", whose boxes follow the list:
0 [in_progress] Pack (verify: `test -e packed`)
1 [pending] Label (verify: `test -e label`)
2 [pending] Post
Files changed since item 0 began: packed
</system-reminder>',NULL,0);
INSERT INTO "journal" VALUES(4,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','pass','eb1d6b5d-a409-48a9-97c0-26fe5dc4d5fd',1800000000805.0,1800000000805,NULL,NULL,'{"check":"test -e packed","folder":"/project","fingerprint":{"root":"/project","commit":"297b338ae5680440e5f5a17eb02abf6956dcc6ee","files":{"/project/packed":{"stat":"33188","hash":"AbpHGcgLb+kRsJGnwFEktk7uzpZOCcBY74+YBdrKVGs="}}}}',NULL,0);
INSERT INTO "journal" VALUES(5,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','reminder','eb1d6b5d-a409-48a9-97c0-26fe5dc4d5fd',1800000000805.0,1800000000805,NULL,NULL,'<system-reminder source="todo">
Open todos, from "plan.md", whose boxes follow the list:
0 [in_progress] Pack (verify: `test -e packed`)
1 [pending] Label (verify: `test -e label`)
2 [pending] Post
</system-reminder>',NULL,0);
INSERT INTO "journal" VALUES(6,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','list','eb1d6b5d-a409-48a9-97c0-26fe5dc4d5fd',1800000000605.0,1800000000806,'plugin',2.0,NULL,'{"file":"plan.md","items":[{"content":"Pack","status":"in_progress","checks":["test -e packed"],"checksBy":"file","ticked":false,"group":"Parcel","record":{"started":1800000000402,"milliseconds":401,"steps":3,"files":["packed"],"command":{"text":"test -e packed","exit":0}}},{"content":"Label","status":"pending","checks":["test -e label"],"checksBy":"file","ticked":false,"group":"Parcel"},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]}',0);
INSERT INTO "journal" VALUES(7,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','list','7a434ce5-3a10-4729-b917-43d44e8c5e2f',1800000000806.0,1800000000806,'model',3.0,NULL,'{"file":"plan.md","items":[{"content":"Pack","status":"completed","checks":["test -e packed"],"checksBy":"file","ticked":true,"group":"Parcel","record":{"started":1800000000402,"milliseconds":401,"steps":3,"files":["packed"],"command":{"text":"test -e packed","exit":0},"closedBy":"model"},"verified":true},{"content":"Label","status":"in_progress","checks":["test -e label"],"checksBy":"file","ticked":false,"group":"Parcel"},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]}',0);
INSERT INTO "journal" VALUES(8,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','list','7a434ce5-3a10-4729-b917-43d44e8c5e2f',1800000000806.0,1800000000808,'plugin',4.0,NULL,'{"file":"plan.md","items":[{"content":"Pack","status":"completed","checks":["test -e packed"],"checksBy":"file","ticked":true,"group":"Parcel","record":{"started":1800000000402,"milliseconds":402,"steps":4,"files":["packed"],"command":{"text":"test -e packed","exit":0},"closedBy":"model"},"verified":true},{"content":"Label","status":"in_progress","checks":["test -e label"],"checksBy":"file","ticked":false,"group":"Parcel"},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]}',0);
INSERT INTO "journal" VALUES(9,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','list','2e9c5db0-9e55-4a1d-bc46-5aafc8923b3d',1800000000808.0,1800000000808,'model',5.0,NULL,'{"file":"plan.md","items":[{"content":"Pack","status":"completed","checks":["test -e packed"],"checksBy":"file","ticked":true,"group":"Parcel","record":{"started":1800000000402,"milliseconds":402,"steps":4,"files":["packed"],"command":{"text":"test -e packed","exit":0},"closedBy":"model"},"verified":true},{"content":"Label","status":"in_progress","checks":["test -e label"],"checksBy":"file","ticked":false,"group":"Parcel","awaits":["test -e label"]},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]}',0);
INSERT INTO "journal" VALUES(10,'f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','list','85cc96bb-3165-4438-9cf5-bca76b469cac',1800000000810.0,1800000000810,'plugin',6.0,NULL,'{"file":"plan.md","items":[{"content":"Pack","status":"completed","checks":["test -e packed"],"checksBy":"file","ticked":true,"group":"Parcel","record":{"started":1800000000402,"milliseconds":402,"steps":4,"files":["packed"],"command":{"text":"test -e packed","exit":0},"closedBy":"model"},"verified":true},{"content":"Label","status":"in_progress","checks":["test -e label"],"checksBy":"file","ticked":false,"group":"Parcel","awaits":["test -e label"],"record":{"started":1800000000808,"milliseconds":1,"steps":2}},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]}',0);
INSERT INTO "journal" VALUES(11,'77db4a05-ffc8-4975-8142-8df5195d2c4a','list','94c81a79-df35-4f25-bb99-0ca21e86cfd2',1800000000812.0,1800000000812,'model',1.0,NULL,'{"items":[{"content":"Paint","status":"in_progress"},{"content":"Hang","status":"pending"}]}',0);
INSERT INTO "journal" VALUES(12,'77db4a05-ffc8-4975-8142-8df5195d2c4a','list','94c81a79-df35-4f25-bb99-0ca21e86cfd2',1800000000812.0,1800000000814,'plugin',2.0,NULL,'{"items":[{"content":"Paint","status":"in_progress","record":{"started":1800000000812,"milliseconds":1,"steps":1}},{"content":"Hang","status":"pending"}]}',0);
INSERT INTO "journal" VALUES(13,'77db4a05-ffc8-4975-8142-8df5195d2c4a','list','13a97f82-4ea9-4e62-97c9-a6322952ee23',1800000000814.0,1800000000814,'model',3.0,NULL,'{"items":[{"content":"Paint","status":"in_progress","record":{"started":1800000000812,"milliseconds":1,"steps":1}},{"content":"Hang","status":"pending","note":"Gently","after":[0]}]}',0);
INSERT INTO "journal" VALUES(14,'77db4a05-ffc8-4975-8142-8df5195d2c4a','reminder','44d71a72-ac21-4577-908a-302d128b3660',1800000001016.0,1800000001016,NULL,NULL,'<system-reminder source="todo">
Open todos:
0 [in_progress] Paint
1 [pending] Hang (waits for 0) (note: Gently)
Files changed since item 0 began: wall
</system-reminder>',NULL,0);
INSERT INTO "journal" VALUES(15,'77db4a05-ffc8-4975-8142-8df5195d2c4a','list','39b57d68-e86f-4e11-bb45-488f06ba71e4',1800000001017.0,1800000001017,'plugin',4.0,NULL,'{"items":[{"content":"Paint","status":"in_progress","record":{"started":1800000000812,"milliseconds":202,"steps":4,"files":["wall"]}},{"content":"Hang","status":"pending","note":"Gently","after":[0]}]}',0);
INSERT INTO "journal" VALUES(16,'77db4a05-ffc8-4975-8142-8df5195d2c4a','reminder','c2a58222-d180-49d8-ace3-c2aa67115991',1800000001018.0,1800000001018,NULL,NULL,'<system-reminder source="todo">
Open todos:
0 [in_progress] Paint
1 [pending] Hang (waits for 0) (note: Gently)
Files changed since item 0 began: wall
</system-reminder>',NULL,0);
INSERT INTO "journal" VALUES(17,'77db4a05-ffc8-4975-8142-8df5195d2c4a','aside','8f170990-368a-4fb1-b2fa-4151436ded1e',1800000001019.0,1800000001019,NULL,4.0,NULL,NULL,0);
INSERT INTO "journal" VALUES(18,'77db4a05-ffc8-4975-8142-8df5195d2c4a','list','8f170990-368a-4fb1-b2fa-4151436ded1e',1800000001019.0,1800000001019,'model',5.0,NULL,'{"items":[{"content":"Answer the door","status":"in_progress"}]}',0);
INSERT INTO "journal" VALUES(19,'77db4a05-ffc8-4975-8142-8df5195d2c4a','list','66b387e3-54cb-4049-803f-4edf64066b46',1800000001021.0,1800000001021,'plugin',6.0,NULL,'{"items":[{"content":"Answer the door","status":"in_progress","record":{"started":1800000001019,"milliseconds":1,"steps":2}}]}',0);
CREATE TABLE `session` (
	`id` text PRIMARY KEY NOT NULL,
	`owner` text NOT NULL,
	`surface` text,
	`append_only` integer DEFAULT false NOT NULL
);
INSERT INTO "session" VALUES('f7dbe19c-fc51-43fc-ad1f-ed7ad1ff27d7','simulated /project','headless',0);
INSERT INTO "session" VALUES('77db4a05-ffc8-4975-8142-8df5195d2c4a','simulated /project','headless',0);
CREATE INDEX `journal_session` ON `journal` (`session_id`);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('journal',19);
COMMIT;
