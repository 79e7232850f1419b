BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'scopeside','first_tables','2027-01-02 15:50:58.364006+00:00');
INSERT INTO "_sqlite_migrations" VALUES(2,'scopeside','masks_references_slides','2027-01-02 15:50:58.368101+00:00');
CREATE TABLE answers (
        id integer primary key autoincrement,
        assay text not null,
        made_at text not null,
        made_by text not null,
        settings text not null
    );
CREATE TABLE cameras (name text primary key, settings text not null, flat_field blob);
CREATE TABLE captures (
        id integer primary key autoincrement,
        source text not null,
        path_key blob,
        sha256 text,
        image_file text,
        replaced_by integer references captures,
        deleted integer not null default 0
    );
INSERT INTO "captures" VALUES(1,'upload',NULL,'80be1b39e1af9495010ace1f13b9fc4368bb1d28a909e22c173dc4f91837a6a7','80/80be1b39e1af9495010ace1f13b9fc4368bb1d28a909e22c173dc4f91837a6a7.png',NULL,0);
INSERT INTO "captures" VALUES(2,'upload',NULL,'e652dfda4585e68a47dcce415168e4bb0be46145538228b36b1263229d50511d','e6/e652dfda4585e68a47dcce415168e4bb0be46145538228b36b1263229d50511d.png',NULL,0);
INSERT INTO "captures" VALUES(3,'upload',NULL,'f6d2ceb3239954d858d6a5dba34e0c83af37f086994dbcc255f25af0768f6087','f6/f6d2ceb3239954d858d6a5dba34e0c83af37f086994dbcc255f25af0768f6087.png',NULL,0);
INSERT INTO "captures" VALUES(4,'upload',NULL,'bd1dcca18434e9b8745e989b8d0e27ef82abae8bcd499304882cf81256530945','bd/bd1dcca18434e9b8745e989b8d0e27ef82abae8bcd499304882cf81256530945.png',NULL,0);
INSERT INTO "captures" VALUES(5,'upload',NULL,'cc029b24bbdb0eb028494ac9af84d8e02903c4da785b6c64bdd410e3f8f2f25c','cc/cc029b24bbdb0eb028494ac9af84d8e02903c4da785b6c64bdd410e3f8f2f25c.png',NULL,0);
INSERT INTO "captures" VALUES(6,'upload',NULL,'c8e084a69f4dcc23c344fd81c7d2e70c2d81e046914a61daf5b078cacddc88f0','c8/c8e084a69f4dcc23c344fd81c7d2e70c2d81e046914a61daf5b078cacddc88f0.png',NULL,0);
INSERT INTO "captures" VALUES(7,'folder',X'70AFD468D1F29EA2552403A2724DD629FBD8DFE6CC926215920855300A5DF8CE','9459870d953489dcf7826b7b3e72377eab1950878c818094574f12d7a440e5ba','94/9459870d953489dcf7826b7b3e72377eab1950878c818094574f12d7a440e5ba.png',NULL,0);
CREATE TABLE confirmations (
        id integer primary key autoincrement,
        slide_id integer not null references slides on delete cascade,
        sample_id integer not null references samples on delete cascade,
        made_at text not null,
        made_by text not null,
        pattern text not null,
        basis text not null
    );
INSERT INTO "confirmations" VALUES(1,1,6,'2027-01-02T15:50:58.856+00:00','Ada','round','["round", "intermediate", false, [6]]');
CREATE TABLE deletions (
        id integer primary key autoincrement,
        made_at text not null,
        made_by text not null,
        sample_id integer,
        fields integer not null,
        images_kept integer not null
    );
CREATE TABLE deliveries (
        id integer primary key autoincrement,
        sample_id integer not null references samples on delete cascade,
        event text not null,
        queued_at text not null,
        attempts integer not null default 0,
        due_at text,
        delivered_at text,
        problem text,
        payload text
    );
CREATE TABLE exposures (result_id integer primary key references results on delete cascade, setup text not null);
CREATE TABLE field_events (
        id integer primary key autoincrement,
        result_id integer not null references results on delete cascade,
        made_at text not null,
        made_by text not null,
        action text not null,
        detail text not null,
        settings text not null,
        summary text not null
    );
INSERT INTO "field_events" VALUES(1,1,'2027-01-02T15:50:58.502+00:00','Scopeside','analysed','{}','{"goal":200}','{"count":3,"label":"plain","needs_review":false}');
INSERT INTO "field_events" VALUES(2,1,'2027-01-02T15:50:58.522+00:00','Ada','edited','{"kind": "remove", "object_id": 2}','{"goal":200}','{"count":2,"label":"plain","needs_review":false}');
INSERT INTO "field_events" VALUES(3,2,'2027-01-02T15:50:58.554+00:00','Scopeside','analysed','{}','{"goal":20}','{"count":3,"good":3,"share":1.0,"share_low":0.29240177382128657,"share_high":1.0,"pixel_um":1,"width_um":4}');
INSERT INTO "field_events" VALUES(4,3,'2027-01-02T15:50:58.577+00:00','Scopeside','analysed','{}','{"goal":20}','{"count":1,"good":1,"share":1.0,"share_low":0.025000000000000005,"share_high":1.0,"pixel_um":1,"width_um":9}');
INSERT INTO "field_events" VALUES(5,4,'2027-01-02T15:50:58.783+00:00','Scopeside','analysed','{}','{"blank":null,"standard":null,"dark_below":0.0}','{"count":3,"long":0,"glow":10.0,"strength":null,"shape":"negative","code":"G-0","needs_review":false}');
INSERT INTO "field_events" VALUES(6,5,'2027-01-02T15:50:58.812+00:00','Scopeside','analysed','{}','{"blank":null,"standard":null,"dark_below":0.0}','{"count":3,"long":0,"glow":200.0,"strength":null,"shape":"round","code":"G-1","needs_review":false}');
INSERT INTO "field_events" VALUES(7,4,'2027-01-02T15:50:58.817+00:00','Scopeside','settings changed','{"blank": {"from": null, "to": 10.0}, "standard": {"from": null, "to": 200.0}}','{"blank":10.0,"standard":200.0,"dark_below":0.0}','{"count":3,"long":0,"glow":10.0,"strength":"negative","shape":"negative","code":"G-0","needs_review":false}');
INSERT INTO "field_events" VALUES(8,5,'2027-01-02T15:50:58.817+00:00','Scopeside','settings changed','{"blank": {"from": null, "to": 10.0}, "standard": {"from": null, "to": 200.0}}','{"blank":10.0,"standard":200.0,"dark_below":0.0}','{"count":3,"long":0,"glow":200.0,"strength":"positive","shape":"round","code":"G-1","needs_review":false}');
INSERT INTO "field_events" VALUES(9,6,'2027-01-02T15:50:58.834+00:00','Scopeside','analysed','{}','{"blank":10.0,"standard":200.0,"dark_below":0.0}','{"count":3,"long":0,"glow":60.0,"strength":"intermediate","shape":"round","code":"G-1","needs_review":false}');
INSERT INTO "field_events" VALUES(10,7,'2027-01-02T15:50:59.037+00:00','Scopeside','analysed','{}','{"blank":null,"standard":null,"dark_below":0.0}','{"count":3,"long":0,"glow":120.0,"strength":null,"shape":"round","code":"G-1","needs_review":false}');
CREATE TABLE findings (
        result_id integer primary key references results on delete cascade,
        pixels_sha256 text,
        thumbnail blob,
        findings text not null
    );
INSERT INTO "findings" VALUES(1,'4c424e8835511ad333bce5c9fdcc20377ad13ff74db07e92fb4ad05f30e702af',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFC0000B080060008001011100FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFDA0008010100003F00FCFF00A28A28A28A28A28A28A28A28AEE7E157C2AF107C5EF185D7873C397BA6DA5D5B59B5F3BEA123A214574420144639CC8BDB18079AE5359D2EE343F126A1A2DDBC6F3D8DCC96B234449466462A4A9201C6471902A8D14514514514514514515EABF00BE2C69FF077E23DF789751D22E7538AE74D7B110DBC8A8CA5A589F764F6FDD91F8D6BFC73F8C7E0BF8A3A5E9D1786BC071F87AF20BA92E2E6E42441AE370FE228A0939C9E6BC4E8A28A28A28A28A28A28A28A2B7FC13E11D47C79E3FD33C23A44F6B05EEA3218A292E999635214B7CC5558E30A7A03567E21F81356F86BF112FF00C1BAE5CD95C5F5908CC92D93B34477C6B20C16553D1C6781CE6B97A28A28A28A28A28A28A2BAEF85FE30B6F007C5DD0FC6177672DE43A74C657B78982B3828CB804F1FC55ED1F183F68EF017C4BF873ACE8F65F0DBEC3AEDFF0091B35899617953CB96363970BBB9442BD7A1C74AF9A68A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28AFD1CFDA0BE10E99F196C745B81E39B4D14E88974FB7ECEB73E7F982338FF005A9B71E57BE7776C73F9C74514514514514514514514514514514514514514514514514514514514514514514514514514514515FFD9','{"findings": {"objects": [{"id": 1, "x": 40, "y": 40, "width": 24, "height": 24, "label": "plain", "counted": true, "score": 1.0, "measures": {"area_px": 432, "width_px": 7, "direction": 90.0, "place": 40, "marks_1": 11, "marks_2": 21, "marks_3": 31, "marks": 21}}, {"id": 2, "x": 120, "y": 90, "width": 24, "height": 24, "label": "plain", "counted": true, "score": 1.0, "measures": {"area_px": 432, "width_px": 7, "direction": 90.0, "place": 120, "marks_1": 12, "marks_2": 22, "marks_3": 32, "marks": 22, "failed": "=too <b>thin"}}, {"id": 3, "x": 200, "y": 200, "width": 24, "height": 24, "label": "plain", "counted": true, "score": 1.0, "measures": {"area_px": 432, "width_px": 7, "direction": 90.0, "place": 200, "marks_1": 13, "marks_2": 23, "marks_3": 33, "marks": 23}}], "context": {}}, "given_pixel_size": {"um_per_px": 1, "source": "user"}}');
INSERT INTO "findings" VALUES(2,'5d949f5c893d6a4d62b05296a274f88b815af45b741befb07fc326eb3b6b8ca3',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFC0000B080024008001011100FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFDA0008010100003F00F8EE8A28A28A28A28A959201691BA4CCD3333078F6602818C1CE79CE4FD31EF515145145145145152DBB5BACF9BA8A4963DAC36C720439C1DA7241E01C1231C8046467222A28A28A28A28A28A28A28A28A28A28A28A28A91679D6D9EDD6691617219E30C42B11D091D0E326A3A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A2BFFFD9','{"findings": {"objects": [{"id": 1, "x": 388, "y": 21, "width": 4, "height": 4, "label": "good", "counted": true, "score": 1.0, "measures": {"width_px": 4}}, {"id": 2, "x": 217, "y": 52, "width": 4, "height": 4, "label": "good", "counted": true, "score": 1.0, "measures": {"width_px": 4}}, {"id": 3, "x": 582, "y": 75, "width": 4, "height": 4, "label": "good", "counted": true, "score": 1.0, "measures": {"width_px": 4}}], "context": {}}, "given_pixel_size": {"um_per_px": 1, "source": "user"}}');
INSERT INTO "findings" VALUES(3,'8778f258afed3458ad4b4e3b183c22b391568ca73cf8025d27c1e6dc2478c895',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFC0000B080019008001011100FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFDA0008010100003F00F8EE8A28A28A28A28A28A2B5F45D16DB56B3D527B8D774FD31AC6D5AE638AED886BB61FF002CA3C03973DB38AC8A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A2BFFD9','{"findings": {"objects": [{"id": 1, "x": 510, "y": 22, "width": 9, "height": 9, "label": "good", "counted": true, "score": 1.0, "measures": {"width_px": 9}}], "context": {}}, "given_pixel_size": {"um_per_px": 1, "source": "user"}}');
INSERT INTO "findings" VALUES(4,'74466ac03bd0c6e250ca740bf3e860211b9aaff45ec9e61e8e95ed2841632656',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFDB0043010404040605060B06060B18100D101818181818181818181818181818181818181818181818181818181818181818181818181818181818181818181818181818FFC00011080060008003012200021101031101FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFC4001F0100030101010101010101010000000000000102030405060708090A0BFFC400B51100020102040403040705040400010277000102031104052131061241510761711322328108144291A1B1C109233352F0156272D10A162434E125F11718191A262728292A35363738393A434445464748494A535455565758595A636465666768696A737475767778797A82838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE2E3E4E5E6E7E8E9EAF2F3F4F5F6F7F8F9FAFFDA000C03010002110311003F00FCFF00A28A2800A2A68915909233CD3FCB4FEE8A972B10E6915A8AB0E8823242F355E9A77293B8514514C614514500145145001451450014514500145145004F07FAB3F5A96A08E45452083D7B53BCF4F46ACDA7732945DC749FEA9AAB54CF2AB21001E6A1AA8AD0B82B20A28A2A8A0A28A2800A28A2800A28A2800A28A2800A28A2800A28A2800A50A58E00CD254907FAC3F4A4DD84DD90DF2DFF00BA68F2DFFBA6AD5151CECCF9D94E8A28AD0D428A28A0028A28A0028A28A0028A28A0028A28A002A483FD61FA5474A18A9C838A4D5C4D5D16E8AABE63FF0078D1E63FF78D472333E46368A28AD0D428A28A0028A28A0028A28A0028A28A0028A28A0028A28A0028A28A007200CE01EF52F909EAD5147FEB56AD5449D8CE6DA645E427AB544E02B903B55AAAB27FAD6A22DDC20DB6368A28AB340A28A2800A28A2800A28A2800A28A2800A28A2801C8409013D2A7F313FBC2AB5149AB92E372CF989FDE150390642474A6D14946C0A360A28A2A8A0A28A2803FFD9','{"findings": {"objects": [{"id": 1, "x": 30, "y": 15, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}, {"id": 2, "x": 70, "y": 60, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}, {"id": 3, "x": 110, "y": 105, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}], "context": {"signal": 10.0}}, "given_pixel_size": null}');
INSERT INTO "findings" VALUES(5,'df50b44b8583d991f9d4727bfa75e1d19b88e5e5d5be29ecc81b7eaa0ee34346',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFDB0043010404040605060B06060B18100D101818181818181818181818181818181818181818181818181818181818181818181818181818181818181818181818181818FFC00011080060008003012200021101031101FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFC4001F0100030101010101010101010000000000000102030405060708090A0BFFC400B51100020102040403040705040400010277000102031104052131061241510761711322328108144291A1B1C109233352F0156272D10A162434E125F11718191A262728292A35363738393A434445464748494A535455565758595A636465666768696A737475767778797A82838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE2E3E4E5E6E7E8E9EAF2F3F4F5F6F7F8F9FAFFDA000C03010002110311003F00FCFF00A28A2800A2BDCFE0BF82FC2FE23F025E5EEB7A3C3797097EF12C8E5810A238C81C11DD8FE75E8FFF000AAFE1F7FD0B16BFF7D3FF00F155F2B8DE2DC2E12BCA84E126E2EDA5BFCCF89CC78EB0781C4CF0D529C9B8BB696B7E67C8B457D27F10FE1E783348F865ABEA3A76816F6F750C41A39559B2A7701DCFBD7CD95EAE539B52CCE93AB493493B6BE97E9EA7B991E794738A32AD462D24EDADBB27D1BEE1451457AA7B414514500145145001451450014514500145145007D23FB3E7FC934BFF00FB09BFFE8A8ABD66BE6FF85DF14740F047846E74AD56CF529A696F1AE15AD634650A51170773839CA9ED5DBFFC341F837FE817AEFF00DF98BFF8E57E519DE498EAF8EAB529D26E2DE8CFC4788B87732C46655AB51A2DC5BD19D4FC54FF00923DAEFF00D701FF00A1AD7C8B5EE7E34F8D1E18F11F80F52D12CB4FD5E3B8BA8C2234D146101DC0F24393DBD2BC32BEB784B055F09859C2BC5C5B95F5F447DC702E5D89C0E0EA53C4C1C5B95F5ED641451457D51F6C14514500145145001451450014514500145145001451450015A5A2787F59F11DFBD96896125E5C2466568D0804282013C91DD87E759B5EB3FB3E7FC94ABFFF00B063FF00E8D8AB8334C5CB0984A95E0AEE2AFA9E66738E9E070557134D26E2AFAEC72DFF000AAFE20FFD0B175FF7D27FF1547FC2ABF883FF0042C5D7FDF49FFC557D75457E7DFEBC633FE7DC7F1FF33F2DFF00888F8FFF009F50FF00C9BFCCF8568A28AFD40FD9428A28A0028A28A0028A28A0028A28A0028A28A002BD67F67CFF0092957FFF0060C7FF00D1B15793569689E20D67C397EF7BA25FC96770F1989A440092A4824720F751F957066984962F0952841D9C95B53CCCE7033C760AAE1A9B49C95B5D8FB628AF917FE16A7C41FF00A19EEBFEF94FFE268FF85A9F107FE867BAFF00BE53FF0089AFCFBFD47C67FCFC8FE3FE47E5BFF10E31FF00F3F61FF937F91C7D14515FA81FB2851451400514514005145140051451400514514005145140051451401BDE0BD12D7C47E3DD3744BD9268EDEEA428ED0901C0DA4F04823B7A57B9FF00C33E7837FE829AEFFDFE8BFF008DD78F7C2BFF0092C3A17FD773FF00A0357D755F9FF16E698BC262A10A151C538DF4F567E5BC759CE37038CA74F0D55C538DF4EF767937FC33E7837FE829AEFF00DFE8BFF8DD78678D344B5F0E78F752D12CA49A4B7B5902234C41723683C9000EFE95F6657C8BF153FE4B0EBBFF005DC7FE80B4B84B34C5E2F153857A8E4946FAFAA0E05CE71B8EC654A789AAE4946FAF7BA38FA28A2BF413F520A28A2800A28A2800A28A2800A28A2800A28A2803A6F879A8D9691F13748D4752B85B7B58652D24AC0E146D23B7D6BE94FF0085A9F0FBFE867B5FFBE5FF00F89AF9168AF9FCDB876866756356AC9A695B4B7AF54CF97CF38530D9C568D6AD392695B4B776FAA7DCFAEBFE16A7C3EFFA19ED7FEF97FF00E26BE6BF887A8D96AFF13757D474DB85B8B59A50D1CAA0E186D03BFD2B99A28CA7876865955D5A526DB56D6DEBD1790647C2986C9EB4AB519C9B6ADADBBA7D12EC1451457D01F50145145007FFD9','{"findings": {"objects": [{"id": 1, "x": 30, "y": 15, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}, {"id": 2, "x": 70, "y": 60, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}, {"id": 3, "x": 110, "y": 105, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}], "context": {"signal": 200.0}}, "given_pixel_size": null}');
INSERT INTO "findings" VALUES(6,'8d0764854a4e0f840a9481d108227300e6b6733bb65e20d402b7981c870b499f',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFDB0043010404040605060B06060B18100D101818181818181818181818181818181818181818181818181818181818181818181818181818181818181818181818181818FFC00011080060008003012200021101031101FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFC4001F0100030101010101010101010000000000000102030405060708090A0BFFC400B51100020102040403040705040400010277000102031104052131061241510761711322328108144291A1B1C109233352F0156272D10A162434E125F11718191A262728292A35363738393A434445464748494A535455565758595A636465666768696A737475767778797A82838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE2E3E4E5E6E7E8E9EAF2F3F4F5F6F7F8F9FAFFDA000C03010002110311003F00FCFF00A28A2800A2BA2D034FB3BBD36492E2059184A54139E9815ABFD8DA67FCF9A7E66B8AA63A10938B4F43CFAB98D3A737069E871145759AA6976106913CB15B2ABAAE4104F1CD7275BD0AEAB2E689D187C446BC5CA2828A28AD8E80A28A2800A28A2800A28A2800A28A2800A28A2803ABF0C7FC8264FF00AEC7FF004115B75CA68FAC5B69F62F0CD1CACCD216CA0046300773ED5A1FF093D87FCF1B9FFBE57FC6BC5C461EA4AA49A89F3D8AC2D59D594A31D0B9ACFF00C80AE7FDDFEA2B88AE8B50D7ECEEF4D96DE38A70CE300B018EBF5AE76BB7034E50835256D4F472EA53A74DA9AB6A145145769E8051451400514514005145140051451400514514005145140054B6F6B3DDCA63B78CC8C06E207A5455B5E18FF90B49FF005C4FFE842B2AD3708392E86388A8E9D3735D0A7FD8DA9FFCF9BFE628FEC6D4FF00E7CDFF00315DC515E67F68D4EC8F1FFB56A76479CD14515EC1EF0514514005145140051451400514514005145140056D7863FE42D27FD713FF00A10AC5A96DEEA7B494C96F218D88DA48F4ACAB41CE0E2BA98E229BA94DC1753D068AE1FF00B6753FF9FC7FC851FDB3A9FF00CFE3FE42BCCFECEA9DD1E3FF006554EE8A3451457B07BC1451450014514500145145001451450014514500145145001451450059D3EDD2EF528ADE42C15CE095EBD2BA2FF8462C3FE7B5CFFDF4BFE1585A37FC876DBFDEFE86BB8AF331D5A709A5176D0F1F31AF529D44A0EDA189FF0008C587FCF6B9FF00BE97FC2B9DD42DD2D35296DE32C550E016EBD2BBDAE1F59FF90EDCFF00BDFD052C0D69CE6D49DF4165D88A952A35377D0A3451457A87B214514500145145001451450014514500145145005BD2E58E0D5E096560A8AD924F6E2BACFED9D33FE7F13F235C4515CB5F0B1ACF9A4CE3C460A15E4A526CEDFF00B674CFF9FC4FC8D727AA4B1CFABCF2C4C1919B208EFC554A28A1858D17CD16187C142849CA2D8514515D476051451401FFD9','{"findings": {"objects": [{"id": 1, "x": 30, "y": 15, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}, {"id": 2, "x": 70, "y": 60, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}, {"id": 3, "x": 110, "y": 105, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}], "context": {"signal": 60.0}}, "given_pixel_size": null}');
INSERT INTO "findings" VALUES(7,'1dc05ddf8d179b3503ed108ad955c1f4662549958d720b71cba2238f9001506c',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFDB0043010404040605060B06060B18100D101818181818181818181818181818181818181818181818181818181818181818181818181818181818181818181818181818FFC00011080060008003012200021101031101FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFC4001F0100030101010101010101010000000000000102030405060708090A0BFFC400B51100020102040403040705040400010277000102031104052131061241510761711322328108144291A1B1C109233352F0156272D10A162434E125F11718191A262728292A35363738393A434445464748494A535455565758595A636465666768696A737475767778797A82838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE2E3E4E5E6E7E8E9EAF2F3F4F5F6F7F8F9FAFFDA000C03010002110311003F00FCFF00A28A2800A2BD17C03A068FAAF8727B8D42C639E55B9640CC4F036A9C707DCD755FF086F863FE8110FE6DFE35E2E233CA342A3A528BBAF4FF0033E7F15C45430F5654651775E9FE6788515EB1E28F0BE8163E11BEBAB5D3628A68D015704E41C8F7AF27AEDC0E3618C839C135676D4F432ECC69E3A9BA94D3493B6A145145769E805145140051451400514514005145140051451401EAFF000C7FE453B9FF00AFB6FF00D012BB5AF29F0778C74DF0F687359DE4177248F3994185548C1551DD873C1AE87FE167683FF3E7A8FF00DF09FF00C5D7C5E6197E26A62673841B4D9F9EE6995E2EAE2EA4E14DB4D9B1E32FF911751FFAE63FF4215E215E8BAFF8FB48D57C3777A7DBDB5EACB328553222851C83CE18FA579D57B591E1EA50A328D55677FD11F45C3B85AB87A128D68D9DFF00441451457B47D0051451400514514005145140051451400514514005145140055BD3F4CBFD56E5ADF4FB669E555DE5548E0640CF3F51552BB5F863FF002365CFFD7A37FE8695CD8CACE8519558EE8E4C7E22586C3CEB456A918FFF00086F89FF00E81137E6BFE347FC21BE27FF00A044DF9AFF008D7B7D15F31FEB157FE55F8FF99F1DFEB5627F923F8FF99F39D14515F607DE05145140051451400514514005145140051451400576BF0C7FE46CB9FF00AF46FF00D0D2B8AAB7A7EA77FA55CB5C69F72D04ACBB0B281C8C838E7E82B9B1945D7A32A51DD9C98FC3CB13879D18BD5A3E81A2BC43FE132F13FF00D05E6FC97FC28FF84CBC4FFF004179BF25FF000AF98FF576BFF32FC7FC8F8EFF0055713FCF1FC7FC8C2A28A2BEC0FBC0A28A2800A28A2800A28A2800A28A2800A28A2800A28A2800A28A28034B40D3E1D57C4969A7DC348B14CC558C64061C13C641F4AF45FF008563A0FF00CFE6A3FF007DA7FF00115C2F837FE47AD3BFEBA1FF00D04D7B7D7CC6798CAD42B4634A5656FD59F1DC458FC461EBC63466D2B7EACE2BFE158E83FF003F9A8FFDF69FFC4579D6BFA7C3A57892EF4FB7691A28582A99082C78079C01EB5EF55E21E32FF91EB51FFAE83FF41146478CAD5EB4A3565756FD5070EE3F1188AF28D69B6ADFAA30A8A28AFA73EC428A28A0028A28A0028A28A0028A28A0028A28A00D7F0BDD5BD8F8BAC6EAEA511431B92CE7A01835EB1FF0997863FE82F0FE4DFE15E21457998ECAA9E326A736D595B43C7CC725A58EA8AA54934D2B696FF23DBFFE132F0C7FD05E1FC9BFC2BC9FC51756F7DE2EBEBAB5944B0C8E0AB8E84605645146072AA7839B9C1B7756D432EC969606A3A94E4DB6ADADBFC828A28AF4CF6028A28A00FFD9','{"findings": {"objects": [{"id": 1, "x": 30, "y": 15, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}, {"id": 2, "x": 70, "y": 60, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}, {"id": 3, "x": 110, "y": 105, "width": 30, "height": 30, "label": "round", "counted": true, "score": 1.0, "measures": {}}], "context": {"signal": 120.0}}, "given_pixel_size": null}');
CREATE TABLE lab_references (
        id integer primary key autoincrement,
        name text not null,
        assay text not null,
        made_at text not null,
        made_by text not null,
        retired_at text,
        retired_by text,
        sample_ids text not null,
        data text not null
    );
INSERT INTO "lab_references" VALUES(1,'Normals','beads','2027-01-02T15:50:58.564+00:00','Ada',NULL,NULL,'[2]','{"beads":3,"width_um":4.0}');
CREATE TABLE masks (
        result_id integer primary key references results on delete cascade,
        id_mask blob,
        parts_mask blob,
        levels_mask blob
    );
INSERT INTO "masks" VALUES(1,X'785E5B61C7C0C0C3C0C0D0C2483B5A02687E05D07C5AD0195AB473372C5C68E16E587868740C6DF717940323170880D13BA46926A8FB872ACD0C75FF50A501F84C2AFD',X'785E3BE5C8C0C0C1C0C0D0C1481E9D26CEC0C004D4DF07D44F0EADA0489EBD30F7526AFF83BA81B59F2D1B187840000C3E8A6850D88300B9F448B71F005E0D1CC3',X'785EEB0C6160606640E07646FAF2CB9DE96B1FBAFFCC170EACFDF3AA80810F04EC40CC06C42C10EE289FCEE1010075151120');
CREATE TABLE objectives (
        id integer primary key autoincrement,
        name text not null unique,
        um_per_px real not null,
        origin text not null,
        made_at text not null
    );
CREATE TABLE overlaps (
        result_id integer not null references results on delete cascade,
        other_id integer not null references results on delete cascade,
        primary key (result_id, other_id)
    );
CREATE TABLE pixel_ranges (
        result_id integer primary key references results on delete cascade,
        depth text not null,
        dark real not null,
        bright real not null,
        full_scale real not null
    );
INSERT INTO "pixel_ranges" VALUES(4,'8 bits',0.0,10.0,255.0);
INSERT INTO "pixel_ranges" VALUES(5,'8 bits',0.0,200.0,255.0);
INSERT INTO "pixel_ranges" VALUES(6,'8 bits',0.0,60.0,255.0);
CREATE TABLE pools (sample_id integer primary key references samples on delete cascade, pool text not null);
INSERT INTO "pools" VALUES(1,'{"summary":{"count":2},"warnings":[],"pooled":1,"not_pooled":{},"sides":null,"slides":null,"progress":{"counted":2,"wanted":200,"by_slide":null},"unlike":null}');
INSERT INTO "pools" VALUES(2,'{"summary":{"count":3,"good":3,"share":1.0,"share_low":0.29240177382128657,"share_high":1.0,"pixel_um":1,"width_um":4.0},"warnings":[],"pooled":1,"not_pooled":{},"sides":null,"slides":null,"progress":{"counted":3,"wanted":20,"by_slide":[3,0]},"unlike":null}');
INSERT INTO "pools" VALUES(3,'{"summary":{"count":1,"good":1,"share":1.0,"share_low":0.025000000000000005,"share_high":1.0,"pixel_um":1,"width_um":9.0},"warnings":[],"pooled":1,"not_pooled":{},"sides":null,"slides":null,"progress":{"counted":1,"wanted":20,"by_slide":[1,0]},"unlike":null}');
INSERT INTO "pools" VALUES(4,'{"summary":{"count":3,"long":0,"glow":10.0,"strength":"negative","shape":"negative","code":"G-0","needs_review":false},"warnings":[],"pooled":1,"not_pooled":{},"sides":null,"slides":null,"progress":null,"unlike":null}');
INSERT INTO "pools" VALUES(5,'{"summary":{"count":3,"long":0,"glow":200.0,"strength":"positive","shape":"round","code":"G-1","needs_review":false},"warnings":[],"pooled":1,"not_pooled":{},"sides":null,"slides":null,"progress":null,"unlike":null}');
INSERT INTO "pools" VALUES(6,'{"summary":{"count":3,"long":0,"glow":60.0,"strength":"intermediate","shape":"round","code":"G-1","needs_review":false},"warnings":[],"pooled":1,"not_pooled":{},"sides":null,"slides":null,"progress":null,"unlike":null}');
CREATE TABLE protocols (id integer primary key autoincrement, name text not null unique, recipe text not null);
CREATE TABLE reports (
        result_id integer primary key references results on delete cascade,
        summary text not null,
        listing text not null,
        review text not null,
        objects text not null
    );
INSERT INTO "reports" VALUES(1,'{"count":2,"label":"plain","needs_review":false}','{"image":"floor.png","status":"ok","error":null,"assay":"tiles","method":"threshold","width":400,"height":300,"um_per_px":1,"um_per_px_source":"user","seconds":0.002119,"warnings":[],"summary":{"count":2,"label":"plain","needs_review":false},"page":1,"pages":1,"settings":{"goal":200},"image_sha256":"80be1b39e1af9495010ace1f13b9fc4368bb1d28a909e22c173dc4f91837a6a7","model_sha256":{},"version":"0.1.0","guides":[]}','{"corrections":[{"object_id":2,"x":132.0,"y":102.0,"was":"plain","now":null}],"region":null,"left_out":false,"can_undo":true,"can_redo":false,"pooled_anyway":false,"applied":{}}','[{"id":1,"x":40,"y":40,"width":24,"height":24,"label":"plain","score":1.0,"counted":true,"measures":{"area_px":432,"width_px":7,"direction":90.0,"place":40,"marks_1":11,"marks_2":21,"marks_3":31,"marks":21}},{"id":3,"x":200,"y":200,"width":24,"height":24,"label":"plain","score":1.0,"counted":true,"measures":{"area_px":432,"width_px":7,"direction":90.0,"place":200,"marks_1":13,"marks_2":23,"marks_3":33,"marks":23}}]');
INSERT INTO "reports" VALUES(2,'{"count":3,"good":3,"share":1.0,"share_low":0.29240177382128657,"share_high":1.0,"pixel_um":1,"width_um":4}','{"image":"1.png","status":"ok","error":null,"assay":"beads","method":"threshold","width":600,"height":171,"um_per_px":1,"um_per_px_source":"user","seconds":0.00096,"warnings":[],"summary":{"count":3,"good":3,"share":1.0,"share_low":0.29240177382128657,"share_high":1.0,"pixel_um":1,"width_um":4},"page":1,"pages":1,"settings":{"goal":20},"image_sha256":"e652dfda4585e68a47dcce415168e4bb0be46145538228b36b1263229d50511d","model_sha256":{},"version":"0.1.0","guides":[]}','{"corrections":[],"region":null,"left_out":false,"can_undo":false,"can_redo":false,"pooled_anyway":false,"applied":{}}','[{"id":1,"x":388,"y":21,"width":4,"height":4,"label":"good","score":1.0,"counted":true,"measures":{"width_um":4}},{"id":2,"x":217,"y":52,"width":4,"height":4,"label":"good","score":1.0,"counted":true,"measures":{"width_um":4}},{"id":3,"x":582,"y":75,"width":4,"height":4,"label":"good","score":1.0,"counted":true,"measures":{"width_um":4}}]');
INSERT INTO "reports" VALUES(3,'{"count":1,"good":1,"share":1.0,"share_low":0.025000000000000005,"share_high":1.0,"pixel_um":1,"width_um":9}','{"image":"1.png","status":"ok","error":null,"assay":"beads","method":"threshold","width":600,"height":118,"um_per_px":1,"um_per_px_source":"user","seconds":0.000747,"warnings":[],"summary":{"count":1,"good":1,"share":1.0,"share_low":0.025000000000000005,"share_high":1.0,"pixel_um":1,"width_um":9},"page":1,"pages":1,"settings":{"goal":20},"image_sha256":"f6d2ceb3239954d858d6a5dba34e0c83af37f086994dbcc255f25af0768f6087","model_sha256":{},"version":"0.1.0","guides":[]}','{"corrections":[],"region":null,"left_out":false,"can_undo":false,"can_redo":false,"pooled_anyway":false,"applied":{}}','[{"id":1,"x":510,"y":22,"width":9,"height":9,"label":"good","score":1.0,"counted":true,"measures":{"width_um":9}}]');
INSERT INTO "reports" VALUES(4,'{"count":3,"long":0,"glow":10.0,"strength":"negative","shape":"negative","code":"G-0","needs_review":false}','{"image":"10.png","status":"ok","error":null,"assay":"glow","method":"threshold","width":200,"height":150,"um_per_px":null,"um_per_px_source":null,"seconds":0.000387,"warnings":[],"summary":{"count":3,"long":0,"glow":10.0,"strength":"negative","shape":"negative","code":"G-0","needs_review":false},"page":1,"pages":1,"settings":{"blank":10.0,"standard":200.0,"dark_below":0.0},"image_sha256":"bd1dcca18434e9b8745e989b8d0e27ef82abae8bcd499304882cf81256530945","model_sha256":{},"version":"0.1.0","guides":[]}','{"corrections":[],"region":null,"left_out":false,"can_undo":false,"can_redo":false,"pooled_anyway":false,"applied":{}}','[{"id":1,"x":30,"y":15,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}},{"id":2,"x":70,"y":60,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}},{"id":3,"x":110,"y":105,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}}]');
INSERT INTO "reports" VALUES(5,'{"count":3,"long":0,"glow":200.0,"strength":"positive","shape":"round","code":"G-1","needs_review":false}','{"image":"200.png","status":"ok","error":null,"assay":"glow","method":"threshold","width":200,"height":150,"um_per_px":null,"um_per_px_source":null,"seconds":0.00037,"warnings":[],"summary":{"count":3,"long":0,"glow":200.0,"strength":"positive","shape":"round","code":"G-1","needs_review":false},"page":1,"pages":1,"settings":{"blank":10.0,"standard":200.0,"dark_below":0.0},"image_sha256":"cc029b24bbdb0eb028494ac9af84d8e02903c4da785b6c64bdd410e3f8f2f25c","model_sha256":{},"version":"0.1.0","guides":[]}','{"corrections":[],"region":null,"left_out":false,"can_undo":false,"can_redo":false,"pooled_anyway":false,"applied":{}}','[{"id":1,"x":30,"y":15,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}},{"id":2,"x":70,"y":60,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}},{"id":3,"x":110,"y":105,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}}]');
INSERT INTO "reports" VALUES(6,'{"count":3,"long":0,"glow":60.0,"strength":"intermediate","shape":"round","code":"G-1","needs_review":false}','{"image":"60.png","status":"ok","error":null,"assay":"glow","method":"threshold","width":200,"height":150,"um_per_px":null,"um_per_px_source":null,"seconds":0.000379,"warnings":[],"summary":{"count":3,"long":0,"glow":60.0,"strength":"intermediate","shape":"round","code":"G-1","needs_review":false},"page":1,"pages":1,"settings":{"blank":10.0,"standard":200.0,"dark_below":0.0},"image_sha256":"c8e084a69f4dcc23c344fd81c7d2e70c2d81e046914a61daf5b078cacddc88f0","model_sha256":{},"version":"0.1.0","guides":[]}','{"corrections":[],"region":null,"left_out":false,"can_undo":false,"can_redo":false,"pooled_anyway":false,"applied":{}}','[{"id":1,"x":30,"y":15,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}},{"id":2,"x":70,"y":60,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}},{"id":3,"x":110,"y":105,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}}]');
INSERT INTO "reports" VALUES(7,'{"count":3,"long":0,"glow":120.0,"strength":null,"shape":"round","code":"G-1","needs_review":false}','{"image":"watched.png","status":"ok","error":null,"assay":"glow","method":"threshold","width":200,"height":150,"um_per_px":null,"um_per_px_source":null,"seconds":0.001462,"warnings":[],"summary":{"count":3,"long":0,"glow":120.0,"strength":null,"shape":"round","code":"G-1","needs_review":false},"page":1,"pages":1,"settings":{"blank":null,"standard":null,"dark_below":0.0},"image_sha256":"9459870d953489dcf7826b7b3e72377eab1950878c818094574f12d7a440e5ba","model_sha256":{},"version":"0.1.0","guides":[]}','{"corrections":[],"region":null,"left_out":false,"can_undo":false,"can_redo":false,"pooled_anyway":false,"applied":{}}','[{"id":1,"x":30,"y":15,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}},{"id":2,"x":70,"y":60,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}},{"id":3,"x":110,"y":105,"width":30,"height":30,"label":"round","score":1.0,"counted":true,"measures":{}}]');
CREATE TABLE results (
        id integer primary key autoincrement,
        capture_id integer not null references captures,
        sample_id integer references samples,
        side integer not null,
        assay text not null,
        status text not null,
        taken_at text not null,
        search text not null,
        replaced integer not null default 0,
        found integer not null default 0,
        left_out integer not null default 0,
        pooled_anyway integer not null default 0,
        edited integer not null default 0,
        awaits_settings integer not null default 0,
        revision integer not null default 0
    , needs_review integer not null default 0);
INSERT INTO "results" VALUES(1,1,1,1,'tiles','ok','2027-01-02T15:50:58.502+00:00','floor.png',0,3,0,0,1,0,2,0);
INSERT INTO "results" VALUES(2,2,2,1,'beads','ok','2027-01-02T15:50:58.554+00:00','1.png',0,3,0,0,0,0,1,0);
INSERT INTO "results" VALUES(3,3,3,1,'beads','ok','2027-01-02T15:50:58.577+00:00','1.png',0,1,0,0,0,0,1,0);
INSERT INTO "results" VALUES(4,4,4,1,'glow','ok','2027-01-02T15:50:58.783+00:00','10.png',0,3,0,0,0,0,2,0);
INSERT INTO "results" VALUES(5,5,5,1,'glow','ok','2027-01-02T15:50:58.812+00:00','200.png',0,3,0,0,0,0,2,0);
INSERT INTO "results" VALUES(6,6,6,1,'glow','ok','2027-01-02T15:50:58.834+00:00','60.png',0,3,0,0,0,0,1,0);
INSERT INTO "results" VALUES(7,7,NULL,1,'glow','ok','2027-01-02T15:50:59.037+00:00','watched.png',0,3,0,0,0,0,1,0);
CREATE TABLE sample_events (
        id integer primary key autoincrement,
        sample_id integer not null references samples on delete cascade,
        made_at text not null,
        made_by text not null,
        action text not null,
        detail text not null
    );
INSERT INTO "sample_events" VALUES(1,1,'2027-01-02T15:50:58.471+00:00','API','created','{}');
INSERT INTO "sample_events" VALUES(2,2,'2027-01-02T15:50:58.543+00:00','API','created','{}');
INSERT INTO "sample_events" VALUES(3,3,'2027-01-02T15:50:58.569+00:00','API','created','{}');
INSERT INTO "sample_events" VALUES(4,3,'2027-01-02T15:50:58.593+00:00','Ada','reference chosen','{"reference_id": 1, "name": "Normals"}');
INSERT INTO "sample_events" VALUES(5,3,'2027-01-02T15:50:58.606+00:00','Ada','signed','{"summary": {"count": 1, "good": 1, "share": 1.0, "share_low": 0.025000000000000005, "share_high": 1.0, "pixel_um": 1, "width_um": 9.0}, "settings": {"goal": 20}}');
INSERT INTO "sample_events" VALUES(6,4,'2027-01-02T15:50:58.768+00:00','API','created','{}');
INSERT INTO "sample_events" VALUES(7,4,'2027-01-02T15:50:58.769+00:00','API','changed','{"details": {"slide": {"from": "", "to": "Run 1, well 1: Negative control"}}, "settings": {}}');
INSERT INTO "sample_events" VALUES(8,5,'2027-01-02T15:50:58.801+00:00','API','created','{}');
INSERT INTO "sample_events" VALUES(9,5,'2027-01-02T15:50:58.802+00:00','API','changed','{"details": {"slide": {"from": "", "to": "Run 1, well 2: Positive control"}}, "settings": {}}');
INSERT INTO "sample_events" VALUES(10,4,'2027-01-02T15:50:58.816+00:00','Scopeside','changed','{"details": {}, "settings": {"blank": {"from": null, "to": 10.0}, "standard": {"from": null, "to": 200.0}}}');
INSERT INTO "sample_events" VALUES(11,5,'2027-01-02T15:50:58.817+00:00','Scopeside','changed','{"details": {}, "settings": {"blank": {"from": null, "to": 10.0}, "standard": {"from": null, "to": 200.0}}}');
INSERT INTO "sample_events" VALUES(12,6,'2027-01-02T15:50:58.822+00:00','API','created','{}');
INSERT INTO "sample_events" VALUES(13,6,'2027-01-02T15:50:58.823+00:00','API','changed','{"details": {"slide": {"from": "", "to": "Run 1, well 3: P1 1:80"}}, "settings": {}}');
INSERT INTO "sample_events" VALUES(14,6,'2027-01-02T15:50:58.823+00:00','Scopeside','changed','{"details": {}, "settings": {"blank": {"from": null, "to": 10.0}, "standard": {"from": null, "to": 200.0}}}');
INSERT INTO "sample_events" VALUES(15,6,'2027-01-02T15:50:58.870+00:00','Ada','signed','{"summary": {"count": 3, "long": 0, "glow": 60.0, "strength": "intermediate", "shape": "round", "code": "G-1", "needs_review": false}, "settings": {"blank": 10.0, "standard": 200.0, "dark_below": 0.0}}');
CREATE TABLE samples (
        id integer primary key autoincrement,
        name text not null,
        culture text not null,
        operator text not null,
        assay text not null,
        counted_at text not null,
        signed_at text,
        signed_by text,
        search text not null,
        created_at text not null,
        revision integer not null default 0,
        details_revision integer not null default 0,
        side integer not null default 1,
        collects_until text,
        source_key text,
        last_pictured_at text,
        protocol text,
        objective text not null default 'null',
        method text not null,
        settings text not null,
        notes text not null
    , reference_id integer references lab_references, signed_comparison text not null default 'null', signed_well text not null default 'null');
INSERT INTO "samples" VALUES(1,'Floor','','','tiles','2027-01-02T15:50:58.470+00:00',NULL,NULL,'floor

','2027-01-02T15:50:58.471+00:00',4,2,1,NULL,NULL,NULL,NULL,'null','threshold','{"goal":200}','',NULL,'null','null');
INSERT INTO "samples" VALUES(2,'Normal','','','beads','2027-01-02T15:50:58.543+00:00',NULL,NULL,'normal

','2027-01-02T15:50:58.543+00:00',3,2,1,NULL,NULL,NULL,NULL,'null','threshold','{"goal":20}','',NULL,'null','null');
INSERT INTO "samples" VALUES(3,'Patient','','','beads','2027-01-02T15:50:58.569+00:00','2027-01-02T15:50:58.606+00:00','Ada','patient

','2027-01-02T15:50:58.569+00:00',5,5,1,NULL,NULL,NULL,NULL,'null','threshold','{"goal":20}','',1,'{"reference":{"id":1,"name":"Normals","assay":"beads","made_at":"2027-01-02T15:50:58.564+00:00","made_by":"Ada","retired_at":null,"retired_by":null,"sample_ids":[2]},"table":{"title":"Against the reference","columns":["Measure","Sample","Reference"],"rows":[["Beads",1,3],["Width",9.0,4.0]],"note":""}}','null');
INSERT INTO "samples" VALUES(4,'Negative control','','','glow','2027-01-02T15:50:58.768+00:00',NULL,NULL,'negative control

','2027-01-02T15:50:58.768+00:00',5,4,1,NULL,NULL,NULL,NULL,'null','threshold','{"blank":10.0,"standard":200.0,"dark_below":0.0}','',NULL,'null','null');
INSERT INTO "samples" VALUES(5,'Positive control','','','glow','2027-01-02T15:50:58.801+00:00',NULL,NULL,'positive control

','2027-01-02T15:50:58.801+00:00',5,4,1,NULL,NULL,NULL,NULL,'null','threshold','{"blank":10.0,"standard":200.0,"dark_below":0.0}','',NULL,'null','null');
INSERT INTO "samples" VALUES(6,'P1 1:80','','','glow','2027-01-02T15:50:58.822+00:00','2027-01-02T15:50:58.869+00:00','Ada','p1 1:80

','2027-01-02T15:50:58.822+00:00',6,6,1,NULL,NULL,NULL,NULL,'null','threshold','{"blank":10.0,"standard":200.0,"dark_below":0.0}','',NULL,'null','{"slide_id":1,"slide_name":"Run 1","position":3,"role":"patient","specimen":"P1","dilution":80,"no_grade_because":null,"confirmed_pattern":"round","confirmed_by":"Ada"}');
CREATE TABLE slide_job_steps (
        job_id integer not null references slide_jobs on delete cascade,
        key text not null,
        measured text not null,
        primary key (job_id, key)
    );
CREATE TABLE slide_jobs (
        id integer primary key autoincrement,
        capture_id integer not null unique references captures,
        name text not null,
        recipe text not null,
        um_per_px real,
        sample_id integer references samples on delete set null,
        side integer not null,
        replaces integer references results on delete cascade
    );
CREATE TABLE slides (
        id integer primary key autoincrement,
        name text not null,
        created_at text not null,
        created_by text not null,
        recipe text not null
    );
INSERT INTO "slides" VALUES(1,'Run 1','2027-01-02T15:50:58.759+00:00','API','{"assay":"glow","method":"threshold","settings":{"blank":null,"standard":null,"dark_below":0.0},"objective":null}');
CREATE TABLE watched_files (
        path_key blob primary key,
        inode text not null,
        size integer not null,
        modified_ns integer not null,
        changed_ns integer not null,
        capture_id integer not null references captures
    );
INSERT INTO "watched_files" VALUES(X'70AFD468D1F29EA2552403A2724DD629FBD8DFE6CC926215920855300A5DF8CE','2515051',779,1798905058874338816,1798905058874338816,7);
CREATE TABLE wells (
        sample_id integer primary key references samples on delete cascade,
        slide_id integer not null references slides on delete cascade,
        position integer not null,
        role text not null,
        specimen text not null,
        dilution integer,
        unique (slide_id, position)
    );
INSERT INTO "wells" VALUES(4,1,1,'negative control','',NULL);
INSERT INTO "wells" VALUES(5,1,2,'positive control','',NULL);
INSERT INTO "wells" VALUES(6,1,3,'patient','P1',80);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
CREATE INDEX captures_by_path on captures (path_key);
CREATE INDEX captures_by_image_file on captures (image_file);
CREATE INDEX captures_by_source on captures (source);
CREATE INDEX captures_replaced on captures (replaced_by) where replaced_by is not null;
CREATE INDEX captures_to_erase on captures (image_file) where deleted and image_file is not null;
CREATE INDEX watched_files_by_inode on watched_files (inode);
CREATE INDEX watched_files_by_capture on watched_files (capture_id);
CREATE INDEX samples_searched on samples (id, search, assay, operator, counted_at, signed_at);
CREATE INDEX samples_by_culture on samples (iif(culture = '', name, culture), counted_at);
CREATE INDEX samples_by_operator on samples (operator);
CREATE INDEX samples_by_source_key on samples (source_key) where source_key is not null;
CREATE INDEX samples_collecting on samples (collects_until) where collects_until is not null;
CREATE INDEX sample_events_by_sample on sample_events (sample_id);
CREATE INDEX results_by_capture on results (capture_id);
CREATE INDEX results_by_sample on results (sample_id);
CREATE INDEX results_listed on results (id) where not replaced;
CREATE INDEX results_awaiting_settings on results (assay) where awaits_settings;
CREATE INDEX overlaps_by_other on overlaps (other_id);
CREATE INDEX field_events_by_result on field_events (result_id);
CREATE INDEX deliveries_by_sample on deliveries (sample_id);
CREATE INDEX deliveries_waiting on deliveries (due_at) where due_at is not null;
CREATE INDEX confirmations_by_slide on confirmations (slide_id);
CREATE INDEX confirmations_by_sample on confirmations (sample_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('samples',6);
INSERT INTO "sqlite_sequence" VALUES('sample_events',15);
INSERT INTO "sqlite_sequence" VALUES('captures',7);
INSERT INTO "sqlite_sequence" VALUES('results',7);
INSERT INTO "sqlite_sequence" VALUES('field_events',10);
INSERT INTO "sqlite_sequence" VALUES('lab_references',1);
INSERT INTO "sqlite_sequence" VALUES('slides',1);
INSERT INTO "sqlite_sequence" VALUES('confirmations',1);
COMMIT;
