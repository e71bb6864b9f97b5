-- Written by f1cd062 in OpenCode 2, in the scenario of test/e2e/upgrade.test.ts. Only the sessions and the folder are renamed.
CREATE TABLE "__drizzle_migrations" (
				id SERIAL PRIMARY KEY,
				hash text NOT NULL,
				created_at numeric
			);
INSERT INTO "__drizzle_migrations" VALUES(NULL,'f6b045fd1fa416e8572520bb51d042ea43bf4961939cb87ab8308bbdcdd026d7',1798201800542);
CREATE TABLE `entry` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`session_id` text NOT NULL,
	`kind` text NOT NULL,
	`message_id` text NOT NULL,
	`message_time` integer NOT NULL,
	`created` integer NOT NULL,
	`rank` integer DEFAULT 0 NOT NULL,
	`text` text,
	`items` text,
	FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON UPDATE no action ON DELETE cascade
);
INSERT INTO "entry" VALUES(11,'ses_abandoned','model','msg_2b19c8c95001Rij4vJ3Pkldsvy',1798276157137,1798276157137,1,NULL,'[{"content":"Sweep","status":"in_progress"},{"content":"Mop","status":"pending"}]');
INSERT INTO "entry" VALUES(12,'ses_abandoned','plugin','msg_2b19c8f81001cg2ye4kKInB0O4',1798276157359,1798276157780,2,NULL,'[{"content":"Sweep","status":"in_progress","record":{"started":1798276156694,"milliseconds":875,"steps":2}},{"content":"Mop","status":"pending"}]');
INSERT INTO "entry" VALUES(13,'ses_resumer','loaded','msg_2b19c9293001z4csLJxuS74DyQ',1798276158420,1798276158420,0,'2ytxzaaxpshnb',NULL);
INSERT INTO "entry" VALUES(14,'ses_resumer','model','msg_2b19c9293001z4csLJxuS74DyQ',1798276158420,1798276158420,1,NULL,'[{"content":"Sweep","status":"in_progress","record":{"started":1798276156694,"milliseconds":875,"steps":2}},{"content":"Mop","status":"pending"}]');
INSERT INTO "entry" VALUES(15,'ses_resumer','plugin','msg_2b19c9293001z4csLJxuS74DyQ',1798276158145,1798276158863,2,NULL,'[{"content":"Sweep","status":"in_progress","record":{"started":1798276156694,"milliseconds":1256,"steps":3}},{"content":"Mop","status":"pending"}]');
INSERT INTO "entry" VALUES(16,'ses_resumer','model','msg_2b19c947c001230OKU8xBTskYr',1798276158878,1798276158878,3,NULL,'[{"content":"Sweep","status":"completed","record":{"started":1798276156694,"milliseconds":1256,"steps":3,"closedBy":"model"}},{"content":"Mop","status":"completed","record":{"closedBy":"model"}}]');
INSERT INTO "entry" VALUES(17,'ses_resumer','plugin','msg_2b19c96920019JIFZDDrEc5VpG',1798276159171,1798276159480,4,NULL,'[{"content":"Sweep","status":"completed","record":{"started":1798276156694,"milliseconds":1687,"steps":4,"closedBy":"model"}},{"content":"Mop","status":"completed","record":{"closedBy":"model"}}]');
INSERT INTO "entry" VALUES(18,'ses_sidetracked','model','msg_2b19c9890001Gst2Tt0t5qO33O',1798276159763,1798276159763,1,NULL,'[{"content":"Paint","status":"pending"},{"content":"Prime","status":"in_progress","parent":0},{"content":"Hang","status":"pending","note":"Gently","after":[0]}]');
INSERT INTO "entry" VALUES(19,'ses_sidetracked','plugin','msg_2b19c9890001Gst2Tt0t5qO33O',1798276159668,1798276160093,2,NULL,'[{"content":"Paint","status":"pending"},{"content":"Prime","status":"in_progress","parent":0,"record":{"started":1798276159668,"milliseconds":116,"steps":1}},{"content":"Hang","status":"pending","note":"Gently","after":[0]}]');
INSERT INTO "entry" VALUES(20,'ses_sidetracked','aside','msg_2b19c993b001atipRmvqIFyL91',1798276160095,1798276160095,2,NULL,NULL);
INSERT INTO "entry" VALUES(21,'ses_sidetracked','model','msg_2b19c993b001atipRmvqIFyL91',1798276160095,1798276160095,3,NULL,'[{"content":"Answer the door","status":"pending"}]');
INSERT INTO "entry" VALUES(22,'ses_sidetracked','plugin','msg_2b19c993b001atipRmvqIFyL91',1798276159818,1798276160403,4,NULL,'[{"content":"Answer the door","status":"pending"}]');
INSERT INTO "entry" VALUES(23,'ses_sidetracked','model','msg_2b19c9ad9001zgxwjDKpAw30Bi',1798276160407,1798276160407,5,NULL,'[{"content":"Answer the door","status":"completed","record":{"closedBy":"model"}}]');
INSERT INTO "entry" VALUES(24,'ses_linked','loaded','msg_2b19c9d2c001GlJ1myu3TSsDGJ',1798276161047,1798276161047,0,'asu09ipgywfw',NULL);
INSERT INTO "entry" VALUES(25,'ses_linked','model','msg_2b19c9d2c001GlJ1myu3TSsDGJ',1798276161047,1798276161047,1,'{"file":"plan.md"}','[{"content":"Pack","status":"in_progress","verify":"test -e packed","verifyBy":"file","ticked":false,"group":"Parcel"},{"content":"Label","status":"pending","verify":"test -e label","verifyBy":"file","ticked":false,"group":"Parcel"},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]');
INSERT INTO "entry" VALUES(26,'ses_linked','reminder','msg_2b19c9ec40015R2GeV9M5iSNtl',1798276161705,1798276161705,0,'<system-reminder source="todo">
Open todos, from "plan.md", whose boxes follow the list:
0 [in_progress] Pack (verify: `test -e packed`)
1 [pending] Label (verify: `test -e label`)
2 [pending] Post
Files changed since item 0 began: packed
</system-reminder>',NULL);
INSERT INTO "entry" VALUES(27,'ses_linked','reminder','msg_2b19ca08f001saKU6jAAL8SnBa',1798276162108,1798276162108,0,'<system-reminder source="todo">
Open todos, from "plan.md", whose boxes follow the list:
0 [in_progress] Pack (verify: `test -e packed`)
1 [pending] Label (verify: `test -e label`)
2 [pending] Post
</system-reminder>',NULL);
INSERT INTO "entry" VALUES(28,'ses_linked','plugin','msg_2b19ca08f001saKU6jAAL8SnBa',1798276161716,1798276162453,2,'{"file":"plan.md"}','[{"content":"Pack","status":"in_progress","verify":"test -e packed","verifyBy":"file","ticked":false,"group":"Parcel","record":{"started":1798276160831,"milliseconds":1010,"steps":3,"files":["packed"],"command":{"text":"test -e packed","exit":0}}},{"content":"Label","status":"pending","verify":"test -e label","verifyBy":"file","ticked":false,"group":"Parcel"},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]');
INSERT INTO "entry" VALUES(29,'ses_linked','model','msg_2b19ca20d001w3oq5t5t5GHxhn',1798276162492,1798276162492,3,'{"file":"plan.md"}','[{"content":"Pack","status":"completed","verify":"test -e packed","verifyBy":"file","ticked":true,"group":"Parcel","record":{"started":1798276160831,"milliseconds":1010,"steps":3,"files":["packed"],"command":{"text":"test -e packed","exit":0},"closedBy":"model"},"verified":true},{"content":"Label","status":"in_progress","verify":"test -e label","verifyBy":"file","ticked":false,"group":"Parcel"},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]');
INSERT INTO "entry" VALUES(30,'ses_linked','plugin','msg_2b19ca20d001w3oq5t5t5GHxhn',1798276162113,1798276162877,4,'{"file":"plan.md"}','[{"content":"Pack","status":"completed","verify":"test -e packed","verifyBy":"file","ticked":true,"group":"Parcel","record":{"started":1798276160831,"milliseconds":1576,"steps":4,"files":["packed"],"command":{"text":"test -e packed","exit":0},"closedBy":"model"},"verified":true},{"content":"Label","status":"in_progress","verify":"test -e label","verifyBy":"file","ticked":false,"group":"Parcel"},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]');
INSERT INTO "entry" VALUES(31,'ses_linked','model','msg_2b19ca4a400101rxkynzJ2gW71',1798276162908,1798276162908,5,'{"file":"plan.md"}','[{"content":"Pack","status":"completed","verify":"test -e packed","verifyBy":"file","ticked":true,"group":"Parcel","record":{"started":1798276160831,"milliseconds":1576,"steps":4,"files":["packed"],"command":{"text":"test -e packed","exit":0},"closedBy":"model"},"verified":true},{"content":"Label","status":"in_progress","verify":"test -e label","verifyBy":"file","ticked":false,"group":"Parcel","awaits":["test -e label"]},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]');
INSERT INTO "entry" VALUES(32,'ses_linked','reminder','msg_2b19ca5a70013EXDgVojAoeS8c',1798276163381,1798276163381,0,'<system-reminder source="todo">
Open todos, from "plan.md", whose boxes follow the list:
1 [in_progress] Label (claimed; completes when this passes: `test -e label`)
2 [pending] Post
</system-reminder>',NULL);
INSERT INTO "entry" VALUES(33,'ses_linked','plugin','msg_2b19ca6ff001KWGLvkjfmQjDYm',1798276163387,1798276163694,6,'{"file":"plan.md"}','[{"content":"Pack","status":"completed","verify":"test -e packed","verifyBy":"file","ticked":true,"group":"Parcel","record":{"started":1798276160831,"milliseconds":1576,"steps":4,"files":["packed"],"command":{"text":"test -e packed","exit":0},"closedBy":"model"},"verified":true},{"content":"Label","status":"in_progress","verify":"test -e label","verifyBy":"file","ticked":false,"group":"Parcel","awaits":["test -e label"],"record":{"started":1798276162746,"milliseconds":690,"steps":3}},{"content":"Post","status":"pending","ticked":false,"group":"Parcel"}]');
CREATE TABLE `session` (
	`id` text PRIMARY KEY NOT NULL,
	`owner` text NOT NULL,
	`surface` text,
	`append_only` integer DEFAULT false NOT NULL
);
INSERT INTO "session" VALUES('ses_abandoned','opencode2 latest /project','headless',0);
INSERT INTO "session" VALUES('ses_resumer','opencode2 latest /project','headless',0);
INSERT INTO "session" VALUES('ses_sidetracked','opencode2 latest /project','headless',0);
INSERT INTO "session" VALUES('ses_linked','opencode2 latest /project','headless',0);
CREATE INDEX `entry_session` ON `entry` (`session_id`);
