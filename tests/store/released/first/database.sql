BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'scopeside','first_tables','2027-01-02 13:04:43.084209+00:00');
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
INSERT INTO "captures" VALUES(1,'upload',NULL,'be7f239f7539091ddfe37838401ab03c019652587500997f1d06b4cf2851fc4a','be/be7f239f7539091ddfe37838401ab03c019652587500997f1d06b4cf2851fc4a.png',NULL,0);
INSERT INTO "captures" VALUES(2,'upload',NULL,'7817cdb08bf89c9abfa79a72abb47c4c45e09edfe4111143c52f816ea938bd4f','78/7817cdb08bf89c9abfa79a72abb47c4c45e09edfe4111143c52f816ea938bd4f.png',NULL,0);
INSERT INTO "captures" VALUES(3,'upload',NULL,'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855',NULL,NULL,0);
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
INSERT INTO "field_events" VALUES(1,1,'2027-01-02T13:04:44.113+00:00','Scopeside','analysed','{}','{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null}','{"count":4,"live":3,"dead":1,"viability":0.75,"viability_low":0.19412044968324338,"viability_high":0.9936905367902902,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":763677.5848696379,"cells_per_ml_low":208076.4390909993,"cells_per_ml_high":1955317.9262151327,"live_cells_per_ml":572758.1886522283,"live_cells_per_ml_low":118116.50815977111,"live_cells_per_ml_high":1673842.480948359,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0}');
INSERT INTO "field_events" VALUES(2,2,'2027-01-02T13:04:44.205+00:00','Scopeside','analysed','{}','{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null}','{"count":3,"live":3,"dead":0,"viability":1.0,"viability_low":0.29240177382128657,"viability_high":1.0,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":572758.1886522283,"cells_per_ml_low":118116.50815977111,"cells_per_ml_high":1673842.480948359,"live_cells_per_ml":572758.1886522283,"live_cells_per_ml_low":118116.50815977111,"live_cells_per_ml_high":1673842.480948359,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0}');
INSERT INTO "field_events" VALUES(3,3,'2027-01-02T13:04:44.262+00:00','Scopeside','analysed','{}','{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null}','{}');
INSERT INTO "field_events" VALUES(4,1,'2027-01-02T13:04:44.362+00:00','Ada','edited','{"kind": "remove", "object_id": 1}','{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null}','{"count":3,"live":2,"dead":1,"viability":0.6666666666666666,"viability_low":0.0942993240502461,"viability_high":0.9915962413403874,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":572758.1886522283,"cells_per_ml_low":118116.50815977111,"cells_per_ml_high":1673842.480948359,"live_cells_per_ml":381838.7924348189,"live_cells_per_ml_low":46242.44921786813,"live_cells_per_ml_high":1379333.007381223,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0}');
INSERT INTO "field_events" VALUES(5,1,'2027-01-02T13:04:44.433+00:00','Ada','edited','{"kind": "relabel", "object_id": 2, "label": "dead"}','{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null}','{"count":3,"live":1,"dead":2,"viability":0.3333333333333333,"viability_low":0.008403758659612631,"viability_high":0.9057006759497539,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":572758.1886522283,"cells_per_ml_low":118116.50815977111,"cells_per_ml_high":1673842.480948359,"live_cells_per_ml":190919.39621740946,"live_cells_per_ml_low":4833.660613908931,"live_cells_per_ml_high":1063734.7921367744,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0}');
INSERT INTO "field_events" VALUES(6,1,'2027-01-02T13:04:44.498+00:00','Ada','edited','{"kind": "add", "x": 300.0, "y": 60.0, "label": "live"}','{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null}','{"count":4,"live":2,"dead":2,"viability":0.5,"viability_low":0.06758598648854297,"viability_high":0.932414013511457,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":763677.5848696379,"cells_per_ml_low":208076.4390909993,"cells_per_ml_high":1955317.9262151327,"live_cells_per_ml":381838.7924348189,"live_cells_per_ml_low":46242.44921786813,"live_cells_per_ml_high":1379333.007381223,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0}');
CREATE TABLE findings (
        result_id integer primary key references results on delete cascade,
        pixels_sha256 text,
        thumbnail blob,
        findings text not null
    );
INSERT INTO "findings" VALUES(1,'87e59b5b0fd82395b6bbd5a85e82b35b23ea7cd303119e65bb181df9a93408bf',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFC0000B080060008001011100FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFDA0008010100003F00F98E8A28A28A28A28A28A28A28A28AE9F51F877E33D23E1F5878DF51D06E2DF42BF60B6F76C57E6CE7692B9DCA1B0704800F6EA33CC5145145145145145145145761AAFC51F1BEB5F0D2C3C05A8EB2F368762CA6283600C42FDC566032CAB9E01E9C7A0C71F4514514514514514514514515DBF8B7E13F8CBC13E0AD1BC53AF59C1169FAB05F20C7307742C9BD55C7625727BF435C451451451451451451451456FEB3E36F16788BC3FA7687ADEBD797DA769ABB6D2DA67CAC43181F5C01819CE0702B028A28A28A28A28A28A28A28A28A28A28A28A28A28A28AEB75BF867E36F0EF8074DF19EB1A23DB68BA96C36D726546DC1D77212A0965DCB9232057254514514514514514514515D3EAFF0010FC67AF78274EF08EAFAFDCDD68DA76DFB35A385C26D5DAA09032C141C0C9381D2B98A28A28A28A28A28A28A28A28EA702BD03C7FF073C63F0DBC3BA36B3E234B3FB3EA8BF28B794BB40FB4379727006EC1FE1247079E2BCFE8A28A28A28A28A28A28A2B6359F157893C4363A7D96BBAE5F6A16FA7C7E4DA477329710A71C2E7E807D001D8563D14514514514514514514514514514514514514514514514514514514514515FFFD9','{"findings": {"objects": [{"id": 1, "x": 53, "y": 43, "width": 15, "height": 15, "label": "live", "counted": true, "score": 1.0, "measures": {}}, {"id": 2, "x": 101, "y": 91, "width": 15, "height": 15, "label": "live", "counted": true, "score": 0.5, "measures": {}}, {"id": 3, "x": 77, "y": 167, "width": 15, "height": 15, "label": "live", "counted": true, "score": 0.3333333333333333, "measures": {}}, {"id": 4, "x": 125, "y": 215, "width": 15, "height": 15, "label": "dead", "counted": true, "score": 0.25, "measures": {}}], "context": {"outline": [[0.0, 0.0], [400.0, 0.0], [400.0, 300.0], [0.0, 300.0]], "grid": null}}, "given_pixel_size": {"um_per_px": 1, "source": "user"}}');
INSERT INTO "findings" VALUES(2,'83ddd47128072ba1cd4be3c39753b27b622271640da6782e236596c284c107b5',X'FFD8FFE000104A46494600010100000100010000FFDB0043000403030303020403030304040405060A06060505060C0809070A0E0C0F0E0E0C0D0D0F1116130F1015110D0D131A131517181919190F121B1D1B181D16181918FFC0000B080060008001011100FFC4001F0000010501010101010100000000000000000102030405060708090A0BFFC400B5100002010303020403050504040000017D01020300041105122131410613516107227114328191A1082342B1C11552D1F02433627282090A161718191A25262728292A3435363738393A434445464748494A535455565758595A636465666768696A737475767778797A838485868788898A92939495969798999AA2A3A4A5A6A7A8A9AAB2B3B4B5B6B7B8B9BAC2C3C4C5C6C7C8C9CAD2D3D4D5D6D7D8D9DAE1E2E3E4E5E6E7E8E9EAF1F2F3F4F5F6F7F8F9FAFFDA0008010100003F00F98E8A28A28A28A28A28A28A28A28AE9F51F877E33D23E1F5878DF51D06E2DF42BF60B6F76C57E6CE7692B9DCA1B0704800F6EA33CC5145145145145145145145761AAFC51F1BEB5F0D2C3C05A8EB2F368762CA6283600C42FDC566032CAB9E01E9C7A0C71F451451451451451451451451451451451451451451451451451451451451451451451457AB78D3E0EDAF84FE04F867E2147E2DB5BE9B59F2CB582A6368742FF0023672C531B5B20609FCFCA68A28A28A28A28A28A28A2972718C9C75C52514514514514514514514514514514514514514514514514514514514514514514514515EA9F11752F83977F0AFC2F6DE03D32E2DBC4712AFF006A48E8EB9FDDE1C31638625F9057B67A74AF2BA28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28A28AFFD9','{"findings": {"objects": [{"id": 1, "x": 53, "y": 43, "width": 15, "height": 15, "label": "live", "counted": true, "score": 1.0, "measures": {}}, {"id": 2, "x": 77, "y": 136, "width": 15, "height": 15, "label": "live", "counted": true, "score": 0.5, "measures": {}}, {"id": 3, "x": 101, "y": 229, "width": 15, "height": 15, "label": "live", "counted": true, "score": 0.3333333333333333, "measures": {}}], "context": {"outline": [[0.0, 0.0], [400.0, 0.0], [400.0, 300.0], [0.0, 300.0]], "grid": null}}, "given_pixel_size": {"um_per_px": 1, "source": "user"}}');
INSERT INTO "findings" VALUES(3,NULL,NULL,'{"findings": null, "given_pixel_size": null}');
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
CREATE TABLE pools (sample_id integer primary key references samples on delete cascade, pool text not null);
INSERT INTO "pools" VALUES(1,'{"summary":{"count":7,"live":5,"dead":2,"viability":0.7142857142857143,"viability_low":0.2904208637373427,"viability_high":0.9633074338239145,"area_mm2":0.2095125,"counted_in":"2 fields","cells_per_ml":668217.8867609331,"cells_per_ml_low":268658.2472663795,"cells_per_ml_high":1376784.2359479633,"live_cells_per_ml":477298.4905435237,"live_cells_per_ml_low":154977.52068429528,"live_cells_per_ml_high":1113855.4577242571,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0,"fields":2},"warnings":[],"pooled":2,"not_pooled":{"3":"unusable"},"sides":{"first":{"count":4,"live":2,"dead":2,"viability":0.5,"viability_low":0.06758598648854297,"viability_high":0.932414013511457,"area_mm2":0.10475625,"counted_in":"1 field","cells_per_ml":763677.5848696379,"cells_per_ml_low":208076.4390909993,"cells_per_ml_high":1955317.9262151327,"live_cells_per_ml":381838.7924348189,"live_cells_per_ml_low":46242.44921786813,"live_cells_per_ml_high":1379333.007381223,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0,"fields":1},"second":{"count":3,"live":3,"dead":0,"viability":1.0,"viability_low":0.29240177382128657,"viability_high":1.0,"area_mm2":0.10475625,"counted_in":"1 field","cells_per_ml":572758.1886522283,"cells_per_ml_low":118116.50815977111,"cells_per_ml_high":1673842.480948359,"live_cells_per_ml":572758.1886522283,"live_cells_per_ml_low":118116.50815977111,"live_cells_per_ml_high":1673842.480948359,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0,"fields":1},"difference":1.0,"allowed":5.185672569686598,"agree":true}}');
CREATE TABLE protocols (id integer primary key autoincrement, name text not null unique, recipe text not null);
INSERT INTO "protocols" VALUES(1,'Usual','{"assay":"hemocytometer","method":"discs","settings":{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null},"objective":null}');
CREATE TABLE reports (
        result_id integer primary key references results on delete cascade,
        summary text not null,
        listing text not null,
        review text not null,
        objects text not null
    );
INSERT INTO "reports" VALUES(1,'{"count":4,"live":2,"dead":2,"viability":0.5,"viability_low":0.06758598648854297,"viability_high":0.932414013511457,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":763677.5848696379,"cells_per_ml_low":208076.4390909993,"cells_per_ml_high":1955317.9262151327,"live_cells_per_ml":381838.7924348189,"live_cells_per_ml_low":46242.44921786813,"live_cells_per_ml_high":1379333.007381223,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0}','{"image":"a.png","status":"ok","error":null,"assay":"hemocytometer","method":"discs","width":400,"height":300,"um_per_px":1,"um_per_px_source":"user","seconds":0.109357,"warnings":[],"summary":{"count":4,"live":2,"dead":2,"viability":0.5,"viability_low":0.06758598648854297,"viability_high":0.932414013511457,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":763677.5848696379,"cells_per_ml_low":208076.4390909993,"cells_per_ml_high":1955317.9262151327,"live_cells_per_ml":381838.7924348189,"live_cells_per_ml_low":46242.44921786813,"live_cells_per_ml_high":1379333.007381223,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0},"page":1,"pages":1,"settings":{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null},"image_sha256":"be7f239f7539091ddfe37838401ab03c019652587500997f1d06b4cf2851fc4a","model_sha256":{},"version":"0.1.0","guides":[{"kind":"include","points":[[15.0,15.0],[15.0,292.5]]},{"kind":"exclude","points":[[392.5,15.0],[392.5,292.5]]},{"kind":"include","points":[[15.0,15.0],[392.5,15.0]]},{"kind":"exclude","points":[[15.0,292.5],[392.5,292.5]]}]}','{"corrections":[{"object_id":1,"x":60.5,"y":50.5,"was":"live","now":null},{"object_id":2,"x":108.5,"y":98.5,"was":"live","now":"dead"},{"object_id":7,"x":300.0,"y":60.0,"was":null,"now":"live"}],"region":null,"left_out":false,"can_undo":true,"can_redo":false,"pooled_anyway":false}','[{"id":2,"x":101,"y":91,"width":15,"height":15,"label":"dead","score":0.5,"counted":true,"measures":{"diameter_um":15.0,"clump_size":1}},{"id":3,"x":77,"y":167,"width":15,"height":15,"label":"live","score":0.3333333333333333,"counted":true,"measures":{"diameter_um":15.0,"clump_size":1}},{"id":4,"x":125,"y":215,"width":15,"height":15,"label":"dead","score":0.25,"counted":true,"measures":{"diameter_um":15.0,"clump_size":1}},{"id":7,"x":292.5,"y":52.5,"width":15.0,"height":15.0,"label":"live","score":1.0,"counted":true,"measures":{"diameter_um":15.0,"clump_size":1}}]');
INSERT INTO "reports" VALUES(2,'{"count":3,"live":3,"dead":0,"viability":1.0,"viability_low":0.29240177382128657,"viability_high":1.0,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":572758.1886522283,"cells_per_ml_low":118116.50815977111,"cells_per_ml_high":1673842.480948359,"live_cells_per_ml":572758.1886522283,"live_cells_per_ml_low":118116.50815977111,"live_cells_per_ml_high":1673842.480948359,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0}','{"image":"b.png","status":"ok","error":null,"assay":"hemocytometer","method":"discs","width":400,"height":300,"um_per_px":1,"um_per_px_source":"user","seconds":0.029548,"warnings":[],"summary":{"count":3,"live":3,"dead":0,"viability":1.0,"viability_low":0.29240177382128657,"viability_high":1.0,"area_mm2":0.10475625,"counted_in":"counting frame","cells_per_ml":572758.1886522283,"cells_per_ml_low":118116.50815977111,"cells_per_ml_high":1673842.480948359,"live_cells_per_ml":572758.1886522283,"live_cells_per_ml_low":118116.50815977111,"live_cells_per_ml_high":1673842.480948359,"diameter_um":15.0,"diameter_px":null,"in_clumps":0.0},"page":1,"pages":1,"settings":{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null},"image_sha256":"7817cdb08bf89c9abfa79a72abb47c4c45e09edfe4111143c52f816ea938bd4f","model_sha256":{},"version":"0.1.0","guides":[{"kind":"include","points":[[15.0,15.0],[15.0,292.5]]},{"kind":"exclude","points":[[392.5,15.0],[392.5,292.5]]},{"kind":"include","points":[[15.0,15.0],[392.5,15.0]]},{"kind":"exclude","points":[[15.0,292.5],[392.5,292.5]]}]}','{"corrections":[],"region":null,"left_out":false,"can_undo":false,"can_redo":false,"pooled_anyway":false}','[{"id":1,"x":53,"y":43,"width":15,"height":15,"label":"live","score":1.0,"counted":true,"measures":{"diameter_um":15.0,"clump_size":1}},{"id":2,"x":77,"y":136,"width":15,"height":15,"label":"live","score":0.5,"counted":true,"measures":{"diameter_um":15.0,"clump_size":1}},{"id":3,"x":101,"y":229,"width":15,"height":15,"label":"live","score":0.3333333333333333,"counted":true,"measures":{"diameter_um":15.0,"clump_size":1}}]');
INSERT INTO "reports" VALUES(3,'{}','{"image":"bad.png","status":"refused","error":"the file is empty","assay":"hemocytometer","method":"discs","width":null,"height":null,"um_per_px":null,"um_per_px_source":null,"seconds":null,"warnings":[],"summary":{},"page":1,"pages":1,"settings":{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null},"image_sha256":"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855","model_sha256":{},"version":"0.1.0","guides":[]}','{"corrections":[],"region":null,"left_out":false,"can_undo":false,"can_redo":false,"pooled_anyway":false}','[]');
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
    );
INSERT INTO "results" VALUES(1,1,1,1,'hemocytometer','ok','2027-01-02T13:04:44.113+00:00','a.png',0,4,0,0,1,0,4);
INSERT INTO "results" VALUES(2,2,1,2,'hemocytometer','ok','2027-01-02T13:04:44.205+00:00','b.png',0,3,0,0,0,0,1);
INSERT INTO "results" VALUES(3,3,1,1,'hemocytometer','refused','2027-01-02T13:04:44.246+00:00','bad.png',0,0,0,0,0,0,1);
CREATE TABLE sample_events (
        id integer primary key autoincrement,
        sample_id integer not null references samples on delete cascade,
        made_at text not null,
        made_by text not null,
        action text not null,
        detail text not null
    );
INSERT INTO "sample_events" VALUES(1,1,'2027-01-02T13:04:43.776+00:00','API','created','{}');
INSERT INTO "sample_events" VALUES(2,1,'2027-01-02T13:04:44.593+00:00','Ada','signed','{"summary": {"count": 7, "live": 5, "dead": 2, "viability": 0.7142857142857143, "viability_low": 0.2904208637373427, "viability_high": 0.9633074338239145, "area_mm2": 0.2095125, "counted_in": "2 fields", "cells_per_ml": 668217.8867609331, "cells_per_ml_low": 268658.2472663795, "cells_per_ml_high": 1376784.2359479633, "live_cells_per_ml": 477298.4905435237, "live_cells_per_ml_low": 154977.52068429528, "live_cells_per_ml_high": 1113855.4577242571, "diameter_um": 15.0, "diameter_px": null, "in_clumps": 0.0, "fields": 2}, "settings": {"chamber": "improved-neubauer", "dilution": 2.0, "border": "top-left", "dye": "auto", "min_diameter_um": null, "max_diameter_um": null}}');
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
    );
INSERT INTO "samples" VALUES(1,'HeLa','','Ada','hemocytometer','2027-01-02T13:04:43.776+00:00','2027-01-02T13:04:44.593+00:00','Ada','hela

drawn discs','2027-01-02T13:04:43.776+00:00',9,9,1,NULL,NULL,NULL,NULL,'null','discs','{"chamber":"improved-neubauer","dilution":2.0,"border":"top-left","dye":"auto","min_diameter_um":null,"max_diameter_um":null}','Drawn discs');
CREATE TABLE watched_files (
        path_key blob primary key,
        inode text not null,
        size integer not null,
        modified_ns integer not null,
        changed_ns integer not null,
        capture_id integer not null references captures
    );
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('protocols',1);
INSERT INTO "sqlite_sequence" VALUES('samples',1);
INSERT INTO "sqlite_sequence" VALUES('sample_events',2);
INSERT INTO "sqlite_sequence" VALUES('captures',3);
INSERT INTO "sqlite_sequence" VALUES('results',3);
INSERT INTO "sqlite_sequence" VALUES('field_events',6);
COMMIT;
